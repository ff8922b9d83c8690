# Events in LODE as 3cixty uses it, schema.org, DBpedia and Wikidata, or in a table.
version: 1
domain: event
class: [lode:Event, schema:Event, dul:Event, dbo:Event, wd:Q1656682]
type_path: (a|wdt:P31)/wdt:P279*
publisher: dc:publisher|dct:publisher
fields:
  label:
    kind: name
    path: rdfs:label|dc:title|dct:title|schema:name|schema:alternateName|skos:prefLabel|skos:altLabel
    columns: [name, title, summary, event name, event title, event, what]
  geo:
    kind: geo
    lat: (lode:inSpace|lode:atPlace|schema:location)?/(geo:location|schema:geo)?/(geo:lat|schema:latitude)
    lon: (lode:inSpace|lode:atPlace|schema:location)?/(geo:location|schema:geo)?/(geo:long|schema:longitude)
    path:
      - (lode:inSpace|lode:atPlace|schema:location)?/(geosparql:hasGeometry|locn:geometry)?/geosparql:asWKT
      - (lode:inSpace|lode:atPlace|schema:location)?/geo:location?/(locn:geometry|geo:lat_long|georss:point)
      - (lode:atPlace|schema:location)/(schema:geo|vcard:hasGeo)
      - wdt:P276?/wdt:P625
    columns: [coordinates, coords, geometry, geom, the geom, wkt, point, lat lon, lat lng, lat long]
  venue:
    kind: name
    path: (lode:atPlace|schema:location)/(rdfs:label|schema:name|locn:geographicName|vcard:fn)?|wdt:P276/rdfs:label
    columns: [location, place, venue name, location name, where]
  address:
    kind: address
    path:
      - (lode:atPlace|schema:location)/(schema:location|schema:address|locn:address)?/schema:streetAddress
      - (lode:atPlace|schema:location)/(schema:location|schema:address|locn:address)
      - (lode:atPlace|schema:location)?/locn:address/(locn:fullAddress|locn:thoroughfare)
      - (lode:atPlace|schema:location)/(vcard:hasAddress|vcard:adr)/vcard:street-address
    columns: [street address, street, addr, venue address, full address]
  town:
    kind: area
    path:
      - (lode:atPlace|schema:location)/(schema:location|schema:address|locn:address)?/(schema:addressLocality|locn:postName)
      - wdt:P276?/wdt:P131/rdfs:label
    columns: [city, locality, municipality, address locality, venue city]
  country:
    kind: area
    path:
      - (lode:atPlace|schema:location)/(schema:location|schema:address|locn:address)?/schema:addressCountry/schema:name?
      - wdt:P17/(wdt:P297|rdfs:label)
    columns: [country code, country name, address country]
  start:
    kind: time
    path:
      - lode:atTime/time:hasBeginning?/(time:inXSDDateTime|time:inXSDDateTimeStamp|time:inXSDDate)
      - lode:atTime|schema:startDate|dbo:startDate|dbo:date|wdt:P580|wdt:P585
    columns: [start date, start time, start date time, starts, starts at, begin, date, time, date time, dtstart, when]
  end:
    kind: time
    path:
      - lode:atTime/time:hasEnd/(time:inXSDDateTime|time:inXSDDateTimeStamp|time:inXSDDate)
      - schema:endDate|dbo:endDate|wdt:P582
    columns: [end date, end time, end date time, ends, ends at, dtend]
  url:
    kind: identifier
    cleaners: [url]
    path: schema:offers?/schema:url|foaf:homepage|wdt:P856
    columns: [link, website, event url, ticket url, tickets]
  performer:
    kind: text
    path: (schema:performer|schema:workPerformed|lode:involvedAgent|wdt:P175)/(schema:name|rdfs:label|foaf:name)?
    columns: [performers, artist, artists]
  description:
    kind: text
    path: schema:description|dc:description|dct:description|rdfs:comment
