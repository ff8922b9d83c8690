"""Short lists of words that name no place, as `normalise` leaves them, but for the Chinese ones."""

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

GENERIC = """
ctr house hall office offices group svc intl natl assn dept community public downtown main branch express
st ave rd blvd dr ln pl sq ct way hwy pkwy blk rue via calle chemin jln lor ste unit tourist attraction business
中心 分店 总店 旗舰店 店 路 街 号 区 市 省 楼 层 大道
""".split()
"""Generic words that name no sort of place."""

STREETS = "st ave rd blvd ln sq 路 街 大道".split()
"""Words that follow a street's name."""

SIBLING_MARKS = "n s e w ne nw se sw upp lower nord sud est ouest old new a b c d 东 南 西 北".split()
"""Words that tell siblings apart when each side has a different one."""
