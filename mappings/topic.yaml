# What `kgstem topic` reads from a knowledge base. Only `label` is required.
# There is no class: whatever has a label and is not a category is an entity.
version: 1
prefixes:
  skosxl: http://www.w3.org/2008/05/skos-xl#
  oboInOwl: http://www.geneontology.org/formats/oboInOwl#
fields:
  label:
    kind: name
    path: rdfs:label|schema:name|dc:title|dct:title|foaf:name|skos:prefLabel|vcard:fn|locn:geographicName|skosxl:prefLabel/skosxl:literalForm
    columns: [name, title]
  alias:
    kind: name
    path: skos:altLabel|skos:hiddenLabel|skosxl:altLabel/skosxl:literalForm|oboInOwl:hasExactSynonym|schema:alternateName|^dbo:wikiPageRedirects/rdfs:label
  description:
    kind: name
    path: dbo:abstract|schema:description|dct:description|dc:description|skos:definition|rdfs:comment
  context:     # more words that tell namesakes apart
    kind: name
    path:
      - (schema:address|schema:location|locn:address)?/(schema:streetAddress|schema:addressLocality)
      - schema:address|locn:address?/(locn:fullAddress|locn:thoroughfare|locn:postName)
    columns: [address, town, city]
  geo:         # namesakes within 200 metres are one entity
    kind: geo
    lat: (geo:location|schema:geo)?/(geo:lat|schema:latitude)
    lon: (geo:location|schema:geo)?/(geo:long|schema:longitude)
    path: geosparql:hasGeometry/geosparql:asWKT
  related:
    kind: category
    path: dbo:wikiPageWikiLink|skos:related|lode:atPlace|schema:containedInPlace
  category:
    kind: category
    path: dct:subject|lode:hasCategory|locationOnt:businessType
  broader:
    kind: category
    path: skos:broader|^skos:narrower|rdfs:subClassOf
  type:
    kind: category
    path: rdf:type
  redirect:    # what has one is another name for its target, not an entity
    kind: category
    path: dbo:wikiPageRedirects
