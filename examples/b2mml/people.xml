<?xml version="1.0" encoding="UTF-8"?>
<PersonnelInformation xmlns="http://www.mesa.org/xml/B2MML">
  <ID>early-shift</ID>
  <Person><ID>fitter-1</ID><PersonnelClassID>assembly</PersonnelClassID></Person>
  <Person><ID>fitter-2</ID><PersonnelClassID>assembly</PersonnelClassID><PersonnelClassID>testing</PersonnelClassID></Person>
</PersonnelInformation>
