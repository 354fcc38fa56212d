<?xml version="1.0" encoding="UTF-8"?>
<OperationsPerformance xmlns="http://www.mesa.org/xml/B2MML">
  <ID>monday-0625</ID>
  <PublishedDate>2027-03-01T06:25:00+01:00</PublishedDate>
  <OperationsResponse>
    <ID>1</ID>
    <OperationsRequestID>4711</OperationsRequestID>
    <SegmentResponse>
      <ID>1</ID>
      <ActualStartTime>2027-03-01T06:02:00+01:00</ActualStartTime>
      <ActualEndTime>2027-03-01T06:14:00+01:00</ActualEndTime>
      <ProcessSegmentID>kit</ProcessSegmentID>
      <SegmentRequirementID>0010</SegmentRequirementID>
      <SegmentState>Completed</SegmentState>
      <PersonnelActual><ID>1</ID><PersonID>fitter-1</PersonID></PersonnelActual>
    </SegmentResponse>
    <SegmentResponse>
      <ID>2</ID>
      <ActualStartTime>2027-03-01T06:16:00+01:00</ActualStartTime>
      <ProcessSegmentID>seal</ProcessSegmentID>
      <SegmentRequirementID>0020</SegmentRequirementID>
      <SegmentState>Running</SegmentState>
      <PersonnelActual><ID>1</ID><PersonID>fitter-1</PersonID></PersonnelActual>
      <EquipmentActual><ID>1</ID><EquipmentID>cobot-1</EquipmentID></EquipmentActual>
    </SegmentResponse>
  </OperationsResponse>
</OperationsPerformance>
