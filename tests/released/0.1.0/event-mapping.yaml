# Events in LODE as 3cixty uses it, schema.org and DBpedia, or in a table.
version: 1
class: [lode:Event, schema:Event, dul:Event, dbo:Event]
publisher: dc:publisher|dct:publisher
fields:
  label:
    kind: name
    path: rdfs:label|dc:title|dct:title|schema:name|schema:alternateName|skos:prefLabel
    columns: [name, title, summary, event name, event title]
  geo:
    kind: geo
    lat: (lode:inSpace|lode:atPlace|schema:location)?/(geo:location|schema:geo)?/(geo:lat|schema:latitude)
    lon: (lode:inSpace|lode:atPlace|schema:location)?/(geo:location|schema:geo)?/(geo:long|schema:longitude)
    path:
      - (lode:inSpace|lode:atPlace|schema:location)?/(geosparql:hasGeometry|locn:geometry)?/geosparql:asWKT
      - (lode:inSpace|lode:atPlace|schema:location)?/geo:location?/(locn:geometry|geo:lat_long|georss:point)
      - (lode:atPlace|schema:location)/(schema:geo|vcard:hasGeo)
    columns: [coordinates, coords, geometry, geom, the geom, wkt, point, lat lon, lat lng, lat long]
  venue:
    kind: name
    path: (lode:atPlace|schema:location)/(rdfs:label|schema:name|locn:geographicName|vcard:fn)?
    columns: [location, place, venue name, location name]
  address:
    kind: address
    path:
      - (lode:atPlace|schema:location)/(schema:location|schema:address|locn:address)?/schema:streetAddress
      - (lode:atPlace|schema:location)/(schema:location|schema:address|locn:address)
      - (lode:atPlace|schema:location)?/locn:address/(locn:fullAddress|locn:thoroughfare)
      - (lode:atPlace|schema:location)/(vcard:hasAddress|vcard:adr)/vcard:street-address
    columns: [street address, street, addr, venue address, full address]
  start:
    kind: time
    path:
      - lode:atTime/time:hasBeginning?/(time:inXSDDateTime|time:inXSDDateTimeStamp|time:inXSDDate)
      - lode:atTime|schema:startDate|dbo:startDate|dbo:date
    columns: [start date, start time, start date time, starts, starts at, begin, date, time, date time, dtstart]
  end:
    kind: time
    path:
      - lode:atTime/time:hasEnd/(time:inXSDDateTime|time:inXSDDateTimeStamp|time:inXSDDate)
      - schema:endDate|dbo:endDate
    columns: [end date, end time, end date time, ends, ends at, dtend]
