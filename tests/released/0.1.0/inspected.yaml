# Inferred by kgstem from city/tourism.ttl.
version: 1
extends: place
