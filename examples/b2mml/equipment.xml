<?xml version="1.0" encoding="UTF-8"?>
<EquipmentInformation xmlns="http://www.mesa.org/xml/B2MML">
  <ID>cell</ID>
  <Equipment><ID>cobot-1</ID><EquipmentClassID>dispensing</EquipmentClassID></Equipment>
</EquipmentInformation>
