# Places in the 3cixty vocabulary, schema.org, WGS84, GeoSPARQL, LOCN, vCard and DBpedia, or in a table.
version: 1
class: [dul:Place, schema:Place, dbo:Place, vcard:Location, vcard:Organization, geosparql:Feature]
publisher: dc:publisher|dct:publisher
fields:
  label:
    kind: name
    path:
      - rdfs:label|schema:name|schema:alternateName|skos:prefLabel|skos:altLabel|foaf:name|dc:title|dct:title
      - locn:geographicName|vcard:fn|vcard:organization-name
    columns: [name, title, place name, business name, venue name, alternate name, alt name]
  geo:
    kind: geo
    lat:
      (geo:location|schema:geo|schema:location/schema:geo?|locn:location/locn:geometry?|locn:geometry|vcard:hasGeo|vcard:geo)?
      /(geo:lat|schema:latitude|vcard:latitude)
    lon:
      (geo:location|schema:geo|schema:location/schema:geo?|locn:location/locn:geometry?|locn:geometry|vcard:hasGeo|vcard:geo)?
      /(geo:long|schema:longitude|vcard:longitude)
    path:
      - (geosparql:hasGeometry|geosparql:hasDefaultGeometry|geosparql:hasCentroid|locn:geometry|geo:location)?/geosparql:asWKT
      - (geo:location|locn:location)?/locn:geometry
      - geo:geometry|geo:lat_long|georss:point|schema:geo|vcard:hasGeo
    columns: [coordinates, coords, geometry, geom, the geom, wkt, point, lat lon, lat lng, lat long]
  address:
    kind: address
    path:
      - (schema:location/schema:address?|schema:address|locn:address)?/schema:streetAddress
      - locn:address?/(locn:fullAddress|locn:thoroughfare)
      - (vcard:hasAddress|vcard:adr)?/vcard:street-address
      - schema:location/schema:address?|schema:address|locn:address|dbo:address
    columns: [street address, street, addr, address 1, address line 1, full address]
  postcode:
    kind: identifier
    cleaners: [postcode]
    path:
      - (schema:location/schema:address?|schema:address|locn:address)?/schema:postalCode
      - locn:address?/locn:postCode
      - (vcard:hasAddress|vcard:adr)?/vcard:postal-code
      - dbo:postalCode
    columns: [postal code, postal, zip, zip code]
  phone:
    kind: identifier
    cleaners: [phone]
    path: schema:telephone|foaf:phone|(vcard:hasTelephone|vcard:tel)/vcard:hasValue?
    columns: [telephone, tel, phone number]
  website:
    kind: identifier
    cleaners: [url]
    path: schema:url|foaf:homepage|vcard:hasURL|vcard:url
    columns: [url, web, homepage]
  category:
    kind: category
    path: locationOnt:businessType|schema:category|schema:additionalType|vcard:category|vcard:hasCategory
    columns: [categories, type, business type]
