# Concepts in SKOS, and the classes of an ontology.
version: 1
domain: concept
prefixes:
  obo: "http://purl.obolibrary.org/obo/"
  oboInOwl: "http://www.geneontology.org/formats/oboInOwl#"
  skosxl: "http://www.w3.org/2008/05/skos-xl#"
class: [skos:Concept, owl:Class, rdfs:Class]
fields:
  label:       # all of them, the preferred ones too
    kind: term
    path:
      - skos:prefLabel|rdfs:label|skos:altLabel|skos:hiddenLabel
      - (skosxl:prefLabel|skosxl:altLabel|skosxl:hiddenLabel)/skosxl:literalForm
      - (oboInOwl:hasExactSynonym|oboInOwl:hasRelatedSynonym)/rdfs:label?
    columns: [pref label, preferred label, alt label, hidden label, term, synonym]
  preferred:
    kind: category
    path: skos:prefLabel|rdfs:label|skosxl:prefLabel/skosxl:literalForm
    columns: [pref label, preferred label, label, term]
  broader:
    kind: category
    path: (skos:broader|^skos:narrower|rdfs:subClassOf)/(skos:prefLabel|rdfs:label|skosxl:prefLabel/skosxl:literalForm)
  narrower:
    kind: category
    path: (skos:narrower|^skos:broader|^rdfs:subClassOf)/(skos:prefLabel|rdfs:label|skosxl:prefLabel/skosxl:literalForm)
  definition:
    kind: text
    path: skos:definition|skos:scopeNote|rdfs:comment|obo:IAO_0000115
    columns: [scope note]
  notation:
    kind: identifier
    path: skos:notation
  mapped:      # to a third vocabulary
    kind: identifier
    cleaners: [url]
    path: skos:exactMatch|skos:closeMatch|owl:sameAs|owl:equivalentClass|oboInOwl:hasDbXref
    columns: [exact match, close match]
