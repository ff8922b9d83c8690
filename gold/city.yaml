sources: [city/]
match: [place, event]
base: http://valmora.example/id/
prefer: [tourism.ttl]
output: clean.ttl
publish: {to: store, graph: "http://valmora.example/clean"}
