# Musical works in DOREMUS, in its 2016 model (mus16, crm) and its later one (mus, ecrm).
# An example to copy: `kgstem link` needs no mapping for these.
version: 1
prefixes:
  crm: "http://www.cidoc-crm.org/cidoc-crm/"
  ecrm: "http://erlangen-crm.org/current/"
  frbroo: "http://erlangen-crm.org/efrbroo/"
  mus: "http://data.doremus.org/ontology#"
  mus16: "http://data.doremus.org/ontology/"
class: [mus16:Self_Contained_Expression, frbroo:F22_Self-Contained_Expression]
fields:
  title:
    kind: name
    path: crm:P102_has_title|ecrm:P102_has_title
  composer:
    kind: name
    path: frbroo:R17i_was_created_by/crm:P9_consists_of/crm:P14_carried_out_by/crm:P131_is_identified_by
  composer_iri:
    kind: identifier
    path: ^frbroo:R17_created/ecrm:P9_consists_of/ecrm:P14_carried_out_by
  catalogue:
    kind: name
    path: (mus16:U16_has_catalogue_statement|mus:U16_has_catalogue_statement)/(crm:P3_has_note|ecrm:P3_has_note)
  opus:
    kind: name
    path: (mus16:U17_has_opus_statement|mus:U17_has_opus_statement)/(crm:P3_has_note|ecrm:P3_has_note)
  number:
    kind: name
    path: mus16:U10_has_order_number|mus:U10_has_order_number
  key:
    kind: category
    path: mus16:U11_has_key/crm:P1_is_identified_by|mus:U11_has_key
  description:  # dates, casting, notes and premieres
    kind: description
