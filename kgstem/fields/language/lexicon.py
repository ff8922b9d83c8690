"""Word lists. All words are lower-case ASCII, as `normalise` leaves them, but for the Chinese ones."""

_SHORT_FORMS = """
st street str saint strasse sankt; ste suite sainte; ave avenue av avenida; rd road; blvd boulevard bd bld bvd
dr drive doctor; ln lane; pl place; sq square; ct court; hwy highway; pkwy parkway; ter terrace; cir circle
cres crescent; tpke turnpike; expy expressway; rt route rte; jln jalan; lor lorong; blk block; bldg building
ctr center centre cntr centro; mt mount mont; ft fort; stn station; univ university; intl international
natl national; dept department; assn association assoc; bros brothers; jr junior; sr senior; mr mister; fl floor
n north; s south; e east; w west; ne northeast; nw northwest; se southeast; sw southwest; upp upper
theater theatre; grill grille; shop shoppe; cafe caffe; bbq barbecue barbeque; svc service services svcs
museum musee museo; church eglise kirche iglesia chiesa; library bibliotheque biblioteca; park parc parque; beach plage
garden jardin; school ecole schule escuela; gallery galerie; hospital hopital; pharmacy pharmacie farmacia apotheke
restaurant ristorante restaurante restoran; bank banque banco; bakery boulangerie; cemetery cimetiere friedhof
1 one first 1st; 2 two second 2nd ii; 3 three third 3rd iii; 4 four fourth iv; 5 five fifth; 6 six sixth
7 seven seventh vii; 8 eight eighth viii; 9 nine ninth; 10 ten tenth; 11 eleven eleventh; 12 twelve twelfth
"""
SHORT_FORMS = {
    word: group.split()[0] for group in _SHORT_FORMS.replace("\n", ";").split(";") for word in group.split()[1:]
}

FILLERS = """
the and of at in on by le la les de du des et el los las del il di der die das und
inc llc llp ltd limited pte plc corp corporation incorporated co company gmbh sarl sas sdn bhd
有限公司 有限责任公司 公司
""".split()
"""Left out: they come and go without changing what is named."""

SORTS = {
    "food": """restaurant restaurants trattoria osteria brasserie bistro bistrot diner
        grill kitchen eatery cuisine food foods fast pizza pizzeria burger burgers sushi noodle noodles deli delis
        sandwich sandwiches steakhouse seafood bbq chicken tacos taqueria canteen catering breakfast brunch buffet
        chinese thai italian japanese mexican indian korean french vietnamese asian american mediterranean
        cafe cafes coffee espresso tea bakery bakeries patisserie pastry bagels dessert desserts ice cream
        juice bar bars pub pubs tavern lounge lounges saloon taproom brewery breweries brewing nightclub cocktail
        餐厅 饭店 酒楼 火锅 烧烤 咖啡 面馆 小吃 酒吧 菜馆 美食 蛋糕 料理""",
    "lodging": """hotel hotels inn motel hostel hostels suites resort resorts lodge albergo guesthouse
        酒店 宾馆 旅馆 客栈""",
    "shop": """shop shops store stores boutique outlet market supermarket supermarche grocery convenience mart minimart
        clothes clothing fashion shoes shoe jewelry jewelers books bookstore furniture hardware florist florists
        gifts gift electronics liquor wine supply 超市 商店 便利店 专卖店""",
    "care": "salon salons spa spas hair hairdresser barber barbers beauty nail nails massage tattoo coiffure 美容 美发",
    "health": """hospital hospitals clinic clinique medical dental dentist dentists dentistry doctors health
        pharmacy drugstores chemist veterinary md dds 医院 药店 药房 诊所""",
    "money": "bank banks credit insurance financial 银行 支行 保险",
    "school": """school schools college colleges univ universite academy lycee elementary primary
        secondary kindergarten preschool institute campus 学校 大学 学院 中学 小学 幼儿园""",
    "worship": """church churches chapel cathedral temple mosque masjid synagogue worship
        教堂""",
    "culture": """museum museums gallery galleries theater theatres teatro cinema cinemas
        博物馆 美术馆 影城 剧院""",
    "library": "library libraries 图书馆",
    "green": "park parks garden gardens playground beach trail 公园 景区",
    "cemetery": "cemetery funeral",
    "sport": "gym gyms fitness yoga stadium arena pool swimming golf tennis field sports club 体育馆 健身",
    "car": "auto automotive car motors tire tires fuel gas garage 加油站 汽车",
    "civic": "post police fire embassy mairie townhall 派出所 邮局",
    "transit": """stn stop bus metro subway mrt lrt tram railway gare bahnhof estacion stazione interchange terminal
        platform taxi ferry shuttle opposite opp 地铁站 公交站 火车站""",
    "part": """parking carpark entrance exit gate lobby atm toilet toilets restroom kiosk annex wing room level fl lot
        rm rooftop roof deck courtyard ballroom auditorium lab ward reception counter ticket information bicycle
        loading basement cafeteria
        停车场 入口 出口 卫生间 售票处""",
    "complex": """mall malls shopping plaza bldg tower towers complex commercial retail apartments residence residences
        condominium condo apartment arcade estate 广场 大厦 商场 购物中心 小区 大楼""",
}
"""Generic words, by the sort of place that they name."""

GENERIC = """
ctr house hall office offices group svc intl natl assn dept community public city downtown main branch express
st ave rd blvd dr ln pl sq ct way hwy pkwy blk rue via calle chemin jln lor ste unit
中心 分店 总店 旗舰店 店 路 街 号 区 市 省 楼 层 大道
""".split()
"""Generic words that name no sort of place."""

STREETS = "st ave rd blvd ln sq 路 街 大道".split()
"""Words that follow a street's name."""

SIBLING_MARKS = "n s e w ne nw se sw upp lower nord sud est ouest old new a b c d 东 南 西 北".split()
"""Words that tell siblings apart when each side has a different one."""
