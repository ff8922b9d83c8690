"""Which sort of place each preset is, and the words that the presets lack."""

_PRESETS = {
    "region": "boundary/administrative",
    "town": "place/city place/town",
    "village": "place/village place/hamlet",
    "district": "place/suburb place/quarter place/neighbourhood place/locality",
    "island": "place/island place/islet natural/peninsula natural/cape",
    "water": "natural/water natural/bay waterway/river waterway/canal",
    "peak": "natural/peak natural/volcano natural/saddle natural/cave_entrance",
    "reserve": "leisure/nature_reserve natural/wood landuse/forest natural/valley natural/glacier",
    "park": "leisure/park leisure/garden leisure/playground leisure/dog_park",
    "beach": "natural/beach leisure/beach_resort",
    "cemetery": "landuse/cemetery amenity/grave_yard",
    "square": "place/square",
    "airport": "aeroway/aerodrome aeroway/helipad military/airfield",
    "station": "public_transport/station railway/station railway/halt amenity/bus_station building/train_station",
    "stop": """public_transport/platform public_transport/stop_position highway/bus_stop railway/tram_stop
        railway/platform amenity/taxi amenity/bicycle_rental""",
    "port": "amenity/ferry_terminal public_transport/station_ferry leisure/marina landuse/harbour man_made/pier",
    "parking": "amenity/parking amenity/bicycle_parking amenity/motorcycle_parking amenity/charging_station",
    "part": """amenity/atm amenity/toilets entrance aeroway/gate aeroway/terminal tourism/information indoor/room
        railway/subway_entrance shop/ticket amenity/parcel_locker""",
    "restaurant": "amenity/restaurant amenity/fast_food amenity/food_court shop/deli craft/caterer",
    "cafe": "amenity/cafe amenity/ice_cream shop/coffee shop/tea",
    "bar": "amenity/bar amenity/pub amenity/biergarten amenity/nightclub amenity/hookah_lounge craft/brewery",
    "bakery": "shop/bakery shop/pastry shop/confectionery shop/chocolate",
    "grocery": """shop/supermarket shop/convenience shop/greengrocer shop/butcher shop/alcohol shop/wine
        amenity/marketplace""",
    "clothes": "shop/clothes shop/shoes shop/boutique shop/fashion shop/jewelry shop/bag",
    "shop": "shop",
    "mall": "shop/mall shop/department_store",
    "building": "building/apartments building/residential building/commercial building/dormitory man_made/tower",
    "hotel": """tourism/hotel tourism/motel tourism/hostel tourism/guest_house tourism/alpine_hut tourism/chalet
        leisure/resort""",
    "camp": "tourism/camp_site tourism/caravan_site",
    "beauty": "shop/hairdresser shop/beauty shop/massage shop/tattoo leisure/sauna",
    "hospital": "amenity/hospital",
    "doctor": "amenity/clinic amenity/doctors amenity/veterinary healthcare",
    "dentist": "amenity/dentist healthcare/dentist",
    "pharmacy": "amenity/pharmacy shop/chemist",
    "bank": "amenity/bank amenity/bureau_de_change",
    "office": "office shop/travel_agency",
    "craft": "craft man_made/works",
    "school": """amenity/school amenity/kindergarten amenity/childcare amenity/driving_school amenity/music_school
        amenity/language_school education""",
    "university": """amenity/university amenity/college amenity/research_institute education/university
        education/college""",
    "worship": """amenity/place_of_worship amenity/monastery building/church building/chapel building/cathedral
        building/mosque building/synagogue building/temple""",
    "museum": "tourism/museum tourism/gallery amenity/arts_centre amenity/planetarium",
    "theatre": "amenity/theatre amenity/cinema amenity/events_venue amenity/casino",
    "library": "amenity/library",
    "castle": "historic/castle historic/fort historic/manor historic/ruins historic/archaeological_site",
    "monument": """historic/memorial historic/monument tourism/artwork amenity/fountain tourism/viewpoint
        man_made/lighthouse amenity/drinking_water""",
    "bridge": "man_made/bridge",
    "zoo": "tourism/zoo tourism/theme_park tourism/aquarium leisure/water_park",
    "gym": "leisure/fitness_centre amenity/dojo leisure/dance",
    "stadium": """leisure/stadium leisure/sports_centre leisure/sports_hall leisure/pitch leisure/swimming_pool
        leisure/golf_course leisure/ice_rink leisure/bowling_alley""",
    "fuel": "amenity/fuel",
    "car": "shop/car shop/car_repair shop/car_parts shop/tyres amenity/car_wash amenity/car_rental",
    "government": "amenity/townhall amenity/courthouse office/government amenity/community_centre",
    "police": "amenity/police amenity/fire_station",
    "post": "amenity/post_office",
    "embassy": "amenity/embassy office/diplomatic",
}
_SORT_OF = {preset: sort for sort, presets in _PRESETS.items() for preset in presets.split()}

ENGLISH = {
    "region": "administrative area, province, county, adm1, adm2, pcli",
    "town": "city, populated place, settlement, municipality, commune, capital, ppl, ppla, ppla2, ppla3, pplc",
    "district": "district, borough, pplx",
    "island": "isl",
    "water": "lk",
    "peak": "mountain",
    "park": "prk, trail",
    "airport": "airp, airf, airfield, air base",
    "station": "station, rstn, metro, mrt, lrt, interchange, hbf",
    "stop": "stop, bus, opposite",
    "part": """lobby, annex, wing, room, level, floor, exit, gate, rooftop, deck, courtyard, ballroom, auditorium, lab,
        ward, reception, counter, basement, kiosk, restroom, emergency""",
    "parking": "carpark, car park",
    "restaurant": "food establishment, grill, kitchen, eatery, cuisine, bistro, diner, dining",
    "bar": "lounge, tavern",
    "shop": "shop, store, outlet",
    "mall": "mall, plaza, shopping, arcade",
    "building": "building, condominium, condo, residence, complex, estate",
    "hotel": "inn, suites, lodge, lodging, htl",
    "hospital": "hospital",
    "beauty": "hair, spa, nail",
    "gym": "gym, fitness",
    "school": "academy, elementary",
    "car": "auto",
    "doctor": "md, medical",
    "dentist": "dds",
    "museum": "mus",
}
"""Classes of schema.org, DBpedia and Wikidata, feature codes of GeoNames, and the parts of buildings."""
CHINESE = {
    "restaurant": "小吃",
    "shop": "专卖店",
    "beauty": "美容",
    "bank": "支行",
    "park": "景区",
    "gym": "健身",
    "car": "汽车",
    "mall": "商场",
    "building": "大厦 大楼",
}


def sort_of(preset: str) -> str | None:
    """That of the longest listed start of the preset's id."""
    while preset and preset not in _SORT_OF:
        preset = preset[: max(preset.rfind("/"), preset.rfind("_") if preset.startswith("public_transport") else 0, 0)]
    return _SORT_OF.get(preset)
