# Places in the 3cixty vocabulary, schema.org, WGS84, GeoSPARQL, LOCN, vCard, DBpedia, Wikidata, OpenStreetMap and
# GeoNames, or in a table.
version: 1
domain: place
prefixes:
  gn: "http://www.geonames.org/ontology#"
  osmkey: "https://www.openstreetmap.org/wiki/Key:"
  osmmeta: "https://www.openstreetmap.org/meta/"
class: [dul:Place, schema:Place, dbo:Place, vcard:Location, vcard:Organization, geosparql:Feature, gn:Feature, wd:Q618123]
type_path: (a|wdt:P31)/wdt:P279*
publisher: dc:publisher|dct:publisher
fields:
  label:
    kind: name
    path:
      - rdfs:label|schema:name|schema:alternateName|skos:prefLabel|skos:altLabel|foaf:name|dc:title|dct:title
      - locn:geographicName|vcard:fn|vcard:organization-name
      - gn:name|gn:officialName|gn:alternateName|gn:shortName
      - osmkey:name|osmkey:alt_name|osmkey:official_name|osmkey:short_name|osmkey:int_name
    columns:
      [name, title, place name, business name, venue name, alternate name, alternate names, alt name, official name,
       short name, int name, name alt, ascii name]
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
      - geo:geometry|geo:lat_long|georss:point|schema:geo|vcard:hasGeo|geosparql:hasGeometry|wdt:P625|osmmeta:loc
    columns: [coordinates, coords, geometry, geom, the geom, wkt, point, lat lon, lat lng, lat long]
  address:
    kind: address
    path:
      - (schema:location/schema:address?|schema:address|locn:address)?/schema:streetAddress
      - locn:address?/(locn:fullAddress|locn:thoroughfare)
      - (vcard:hasAddress|vcard:adr)?/vcard:street-address
      - schema:location/schema:address?|schema:address|locn:address|dbo:address
      - wdt:P6375|osmkey:addr:street|osmkey:addr:housenumber|osmkey:addr:full
    columns: [street address, street, addr, address 1, address line 1, full address, "addr:street",
      "addr:housenumber", "addr:full"]
  postcode:
    kind: identifier
    cleaners: [postcode]
    path:
      - (schema:location/schema:address?|schema:address|locn:address)?/schema:postalCode
      - locn:address?/locn:postCode
      - (vcard:hasAddress|vcard:adr)?/vcard:postal-code
      - dbo:postalCode|wdt:P281|gn:postalCode|osmkey:addr:postcode
    columns: [postal code, postal, zip, zip code, "addr:postcode"]
  town:
    kind: area
    path:
      - (schema:location/schema:address?|schema:address|locn:address)?/schema:addressLocality
      - locn:address?/locn:postName
      - (vcard:hasAddress|vcard:adr)?/vcard:locality
      - (dbo:city|wdt:P131)/rdfs:label|osmkey:addr:city
    columns: [city, locality, municipality, address locality, "addr:city"]
  country:
    kind: area
    path:
      - (schema:location/schema:address?|schema:address|locn:address)?/schema:addressCountry/schema:name?
      - locn:address?/locn:adminUnitL1
      - (vcard:hasAddress|vcard:adr)?/vcard:country-name
      - (dbo:country|wdt:P17)/(wdt:P297|rdfs:label)|gn:countryCode|osmkey:addr:country
    columns: [country code, country name, address country, "addr:country"]
  phone:
    kind: identifier
    cleaners: [phone]
    path:
      - schema:telephone|foaf:phone|(vcard:hasTelephone|vcard:tel)/vcard:hasValue?
      - wdt:P1329|osmkey:phone|osmkey:contact:phone
    columns: [telephone, tel, phone number, "contact:phone"]
  website:
    kind: identifier
    cleaners: [url]
    path: schema:url|foaf:homepage|vcard:hasURL|vcard:url|wdt:P856|osmkey:website|osmkey:contact:website
    columns: [url, web, homepage, "contact:website"]
  category:
    kind: category
    path:
      - locationOnt:businessType|schema:category|schema:additionalType|vcard:category|vcard:hasCategory
      - osmkey:amenity|osmkey:shop|osmkey:tourism|osmkey:leisure|osmkey:historic|osmkey:railway|osmkey:aeroway
      - osmkey:office|osmkey:craft|osmkey:place
    columns: [categories, type, business type, amenity, shop, tourism, leisure, historic, railway, aeroway, craft]
  class:
    kind: category
    path: a|wdt:P31/rdfs:label?|gn:featureCode
    columns: [feature code, feature class]
  authority:
    kind: authority
    path: owl:sameAs|schema:sameAs|wdt:P1566|osmkey:wikidata
    columns: [same as, wikidata, wikidata id, qid, geonames, geonames id, geoname id]
