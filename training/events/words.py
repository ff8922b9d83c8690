"""The wording of made-up events. In a pattern, `/` separates ways of saying one thing."""

from dataclasses import dataclass
from functools import cache
from random import Random


@cache
def _choices(entry: str) -> list[str]:
    return [choice.strip() for choice in entry.split(",")]


@dataclass(frozen=True)
class Language:
    """Each entry is a list of choices separated by commas."""

    nouns: str
    works: str
    streets: str
    stage: str
    hall: str
    park: str
    rooms: str
    vague_venues: str
    shows: str
    classes: str
    meetings: str
    outdoors: str
    sports: str
    siblings: str
    festivals: str
    exhibitions: str
    slogans: str
    notices: str
    at_venue: str
    billings: str
    """A performer `x` and a work `w` in one title."""
    side_events: str
    fairs: str
    """The generic word in the name of a conference or a fair."""

    def choices(self, entry: str) -> list[str]:
        return _choices(getattr(self, entry))

    def pick(self, entry: str, random: Random) -> str:
        return random.choice(self.choices(entry))


ENGLISH = Language(
    nouns="""River, Night, Garden, Stone, Winter, Summer, Light, Shadow, Fire, Glass, Crow, Fox, Moon, Harvest,
    Road, Sea, Iron, Silver, Echo, Dream, Oak, Willow, Maple, Cedar, Bridge, Storm, Honey, Wolf, Mirror, Island,
    Thunder, Rose, Meadow, Spring, Valley, Hill, Lake, Forest, Star, Heart, Ghost, King, Daughter, Machine, Letter,
    Song, Journey, Bell, Velvet, Paper, Salt, Amber, Owl, Heron, Fern, Creek, Ridge, Union, Liberty, Mill, Orchard,
    Comet, Secret, Promise""",
    works="The {a} {b}, {a} and {b}, {a} of the {b}, {a}, A {a} for the {b}, The Last {a}, {a} {b}, Beyond the {a}",
    streets="{n} {x} Street/{n} {x} St, {n} {x} Avenue/{n} {x} Ave, {n} North {x} Road/{n} N {x} Rd, {n} {x} Way",
    stage="""{x} Theatre/The {x}/{x} Theater, {x} Concert Hall/{x} Hall, The {x} Club/{x}, {x} Arena/{x},
    {x} Cinema/{x}, {x} Center for the Performing Arts/{x} Center/{x} PAC, {x} Brewing Company/{x} Brewery,
    {x} Opera House/{x} Opera""",
    hall="""{x} Public Library/{x} Library/{x} Branch, {x} Community Center/{x} Centre,
    {x} Museum of Art/{x} Museum, {x} High School/{x} HS, Saint {x} Church/St. {x}'s,
    {x} Town Hall/{x} Municipal Building""",
    park="""{x} Park/{x}, {x} Nature Reserve/{x} Reserve/{x} Woods, {x} Gardens/{x} Garden, {x} Trail/{x} Greenway,
    {x} Playing Field/{x} Field, {x} Beach Park/{x} Beach, {x} Common/{x}""",
    rooms="Main Hall, Studio, Room 1, Room 2, Room 104, Meeting Room A, Meeting Room B, Auditorium, Children's Room",
    vague_venues="Online, To be announced, See website, Downtown, Various locations, North side",
    shows="""{x}/{x} Live/{x} in Concert/An Evening with {x}/{x}: {w} Tour/{x} with special guest {y}/{x} + {y},
    {w}/{w} by {x}/{x}: {w}/{w} - The Musical, {x} Quartet/{x}/Jazz Night: {x} Quartet, {w}/{w} (PG)/Film: {w},
    {x}: {w}/Comedy Night with {x}/{x}, The {a}s/The {a}s with {y}/The {a}s Live,
    Author Talk: {x}/{x} discusses {w}, {x} Orchestra: {w}/{w}/{x} Orchestra plays {w},
    A Tribute to {x}/{w}: The {x} Tribute""",
    classes="""Story Time/Storytime/Family Story Time, Yoga/Yoga Class/Gentle Yoga, Chess Club/Chess/Drop-in Chess,
    Book Club/Book Discussion Group, Open Mic/Open Mic Night, Trivia Night/Pub Quiz/Trivia,
    Farmers Market/Farmers' Market, English Conversation/English Conversation Group, Knitting Circle/Knit and Chat,
    Tech Help/Drop-in Computer Help, Sunday Service/Sunday Worship, Choir Rehearsal/Choir Practice,
    Guided Tour/Highlights Tour, Board Games/Game Night, {a} Workshop/Workshop: {a}, {a} {b} Club/{a} {b} Meetup,
    Painting with {x}/Painting Class, Karaoke/Karaoke Night""",
    meetings="""Council Meeting/City Council/Regular Council Meeting, Planning Board/Planning Board Meeting,
    Finance Committee/Finance Committee Meeting, {a} Advisory Committee/{a} Committee Meeting, School Board Meeting,
    {x} Association Monthly Meeting/{x} Association, Public Hearing: {a} {b}/{a} {b} Hearing, Monthly Meeting""",
    outdoors="""Volunteer Day/Volunteering/Community Volunteer Morning, Litter Pick/Clean-up/Community Cleanup,
    Tree Planting/Planting Day/Help Plant Trees, Bird Walk/Guided Bird Walk/Birding, Fun Run/5K Run/Community Run,
    Habitat Work Day/Conservation Work Day/Habitat Care, Gardening Session/Garden Volunteers,
    Nature Walk/Guided Walk, Friends Work Morning/Work Morning with the Friends, Trail Repair/Trail Day""",
    sports="Football, Soccer, Basketball, Volleyball, Hockey, Tennis, Baseball",
    siblings="""Beginners/Intermediate/Advanced, Ages 3-5/Ages 6-10, Session 1/Session 2/Session 3, Men's/Women's,
    Part I/Part II, Level 1/Level 2, Group A/Group B, Kids/Teens/Adults,
    Junior/Senior, Boys/Girls, JV/Varsity, Morning/Afternoon""",
    festivals="{x} Festival/{x} Fest, {a} Music Festival/{a} Festival, {x} Arts Week/{x} Week, {a} Days",
    exhibitions="{w}/Exhibition: {w}/{x}: {w}, {x}: A Retrospective/{x} Retrospective",
    slogans="Come and join us for {a} and {b}, {a} time!, Get ready for the {a}, All about the {a} {b}, {a} {b} Day",
    notices="SOLD OUT, Free, Tickets, Registration required, New date, Waitlist, All ages, In person, Special event",
    at_venue="{t} at {v}, {t} @ {v}, {v}: {t}, {v} - {t}, {t} ({v}), {v} {t}, {t} in {v}, {v} presents {t}",
    billings="{x}: {w}, {x} - {w}, {w} with {x}, {w} by {x}, {x} presents {w}, {w} | {x}, {x} plays {w}, {w} feat. {x}",
    side_events="Afterparty, Parking, Opening Reception, Rehearsal, Auditions, Pre-show Talk, Workshop, Dinner",
    fairs="Conference, Conf, Con, Summit, Days, Day, Expo, Week, Festival, Forum, Camp, Fair, Congress",
)
FRENCH = Language(
    nouns="""Nuit, Rivière, Lumière, Étoile, Forêt, Mer, Pierre, Lune, Île, Tempête, Rose, Voix, Mémoire, Saison,
    Ombre, Neige, Route, Reine, Maison, Fontaine, Colline, Chanson, Promesse, Flamme, Vague, Plume, Source, Fête,
    Rue, Cité""",
    works="La {a}, {a} et {b}, La {a} de la {b}, Une {a} sans {b}, Dernière {a}, {a}",
    streets="{n} rue {x}/{n} r. {x}, {n} boulevard {x}/{n} boul. {x}, {n} avenue {x}/{n} av. {x}",
    stage="Théâtre {x}/Le {x}, Salle {x}/Salle de spectacle {x}, Cinéma {x}/Le {x}, Centre culturel {x}/Espace {x}",
    hall="Bibliothèque {x}/Médiathèque {x}, Musée {x}, Maison de la culture {x}/Maison {x}, Église Saint-{x}/St-{x}",
    park="Parc {x}/{x}, Jardin {x}/Jardins {x}, Plage de {x}/{x}",
    rooms="Grande salle, Petite salle, Salle 1, Salle 2, Auditorium, Studio",
    vague_venues="En ligne, Centre-ville, Lieu à confirmer",
    shows="""{x}/{x} en concert/{x} - {w}/{x} | Nouveau spectacle/{x} et {y}, {w}/{w} de {x}/Théâtre : {w},
    Hommage à {x}/{w} - Hommage à {x}, {x} - En rodage/{x}/Humour : {x}""",
    classes="""Heure du conte/L'heure du conte en famille, Cours de yoga/Yoga, Club de lecture/Cercle de lecture,
    Visite guidée/Visite commentée, Atelier {a}/Atelier créatif : {a}, Marché/Marché des producteurs""",
    meetings="Conseil municipal/Séance du conseil municipal, Assemblée générale {x}/AG {x}, Comité {a}",
    outdoors="Balade nature/Sortie nature, Grand nettoyage/Corvée de nettoyage, Plantation/Plantation d'arbres",
    sports="Football, Hockey, Rugby, Handball",
    siblings="Débutants/Avancés, 3-5 ans/6-10 ans, Groupe 1/Groupe 2, Enfants/Adultes",
    festivals="Festival {x}/{x}, Festival de la {a}/Fête de la {a}",
    exhibitions="{w}/Exposition {w}/{x} : {w}",
    slogans="Venez fêter la {a}, Tous à la {a} !, {a} en {b}",
    notices="COMPLET, Gratuit, Supplémentaire, Billets, Sur inscription",
    at_venue="{t} au {v}, {t} - {v}, {v} : {t}",
    billings="{x} - {w}, {w} avec {x}, {x} : {w}, {w} par {x}, {x} | {w}",
    side_events="Vernissage, Répétition publique, Rencontre, Atelier",
    fairs="Salon, Festival, Congrès, Journées, Forum",
)
GERMAN = Language(
    nouns="""Nacht, Sonne, Reise, Brücke, Stadt, Insel, Zeit, Liebe, Mühle, Linde, Quelle, Wolke, Stimme, Straße,
    Welt, Königin, Burg, Heide, Eiche, Farbe, Stille, Küste, Flöte, Krone, Wiese, Freiheit, Spur, Grenze""",
    works="Die {a}, {a} und {b}, Die {a} der {b}, Eine {a} ohne {b}, {a}",
    streets="{x}straße {n}/{x}str. {n}, {x}platz {n}, Am {x} {n}",
    stage="{x}-Theater/Theater {x}, {x}halle/{x} Halle, Kino {x}/{x}, Kulturhaus {x}/{x}",
    hall="Stadtbibliothek {x}/Bücherei {x}, Museum {x}/{x}-Museum, Bürgerhaus {x}, Rathaus {x}",
    park="{x}park/{x} Park, {x}er Wald/{x}",
    rooms="Großer Saal, Kleiner Saal, Raum 1, Raum 2, Foyer",
    vague_venues="Online, Innenstadt",
    shows="{x}/{x} live/{x}: {w}/Konzert: {x}, {w}/{w} von {x}/{w} - Premiere, Lesung mit {x}/{x} liest {w}",
    classes="Vorlesestunde/Vorlesen für Kinder, Führung/Öffentliche Führung, Wochenmarkt, Yoga/Yogakurs, Workshop {a}",
    meetings="Stadtrat/Sitzung des Stadtrats, Bauausschuss/Sitzung Bauausschuss, Stammtisch {x}",
    outdoors="Wanderung/Geführte Wanderung, Pflanzaktion/Bäume pflanzen, Lauftreff",
    sports="Fußball, Handball, Eishockey",
    siblings="Anfänger/Fortgeschrittene, Teil 1/Teil 2, Damen/Herren",
    festivals="{x} Festival/{x}-Festspiele, Tage der {a}",
    exhibitions="{w}/Ausstellung: {w}",
    slogans="Auf zur {a}!, Rund um die {a}",
    notices="AUSVERKAUFT, Eintritt frei, Zusatztermin",
    at_venue="{t} im {v}, {t} | {v}, {v}: {t}",
    billings="{x} - {w}, {w} mit {x}, {x}: {w}, {x} spielt {w}",
    side_events="Einführung, Vernissage, Generalprobe, Nachgespräch",
    fairs="Messe, Tage, Kongress, Festival, Tagung",
)
SPANISH = Language(
    nouns="""Noche, Luna, Casa, Vida, Sombra, Canción, Isla, Tierra, Lluvia, Reina, Fuente, Sierra, Ciudad,
    Estrella, Memoria, Puerta, Playa, Verdad, Boda, Llama, Paloma, Montaña, Huerta, Ribera, Torre, Voz""",
    works="La {a}, {a} y {b}, La {a} de la {b}, Una {a} sin {b}, {a}",
    streets="Calle {x} {n}/C. {x} {n}, Avenida {x} {n}/Av. {x} {n}, Plaza {x} {n}",
    stage="Teatro {x}/{x}, Sala {x}/{x}, Auditorio {x}/Auditorio Municipal {x}, Cines {x}",
    hall="Biblioteca {x}/Biblioteca Pública {x}, Museo {x}, Centro Cultural {x}/CC {x}",
    park="Parque {x}/Parque de {x}, Jardines de {x}/{x}",
    rooms="Sala 1, Sala 2, Sala principal, Salón de actos",
    vague_venues="En línea, Varios lugares",
    shows="{x}/{x} en concierto/Concierto de {x}/{x} - Gira {w}, {w}/{w} de {x}/{w}: el musical",
    classes="Cuentacuentos/Cuentacuentos infantil, Visita guiada, Club de lectura, Taller de {a}/Taller: {a}",
    meetings="Pleno municipal/Pleno, Asamblea {x}/Asamblea de vecinos {x}",
    outdoors="Ruta guiada/Paseo guiado, Jornada de limpieza/Limpieza, Plantación/Plantación de árboles",
    sports="Fútbol, Baloncesto, Balonmano",
    siblings="Iniciación/Avanzado, Grupo 1/Grupo 2, Infantil/Adultos",
    festivals="Festival {x}/{x} Fest, Semana de la {a}",
    exhibitions="{w}/Exposición: {w}",
    slogans="Ven a la {a}, Todo sobre la {a}",
    notices="AGOTADO, Gratis, Entradas",
    at_venue="{t} en {v}, {t} - {v}",
    billings="{x} - {w}, {w} con {x}, {x} presenta {w}",
    side_events="Ensayo, Coloquio, Taller",
    fairs="Feria, Congreso, Jornadas, Festival",
)
CHINESE = Language(
    nouns="月光, 长河, 春风, 故乡, 星空, 山海, 梦想, 时光, 花园, 少年, 江南, 明珠, 青山, 白云, 远方, 秋水, 红楼, 森林",
    works="{a}{b}, {a}之{b}, {a}与{b}",
    streets="{x}路{n}号, {x}大街{n}号",
    stage="{x}大剧院/{x}剧院, {x}音乐厅, {x}体育馆",
    hall="{x}图书馆, {x}博物馆, {x}文化中心/{x}文化馆",
    park="{x}公园, {x}植物园",
    rooms="大剧场, 小剧场, 1号厅, 2号厅",
    vague_venues="线上, 待定",
    shows="{x}演唱会/{x}巡回演唱会/{x} {w} 演唱会, {w}/话剧《{w}》/《{w}》",
    classes="故事会/亲子故事会, 书法课/书法课程, 读书会, {a}讲座/讲座：{a}",
    meetings="居民会议, {x}协会年会/{x}协会",
    outdoors="植树活动/义务植树, 健步走/健步走活动",
    sports="足球, 篮球",
    siblings="初级/高级, 第1期/第2期",
    festivals="{x}艺术节, {a}音乐节",
    exhibitions="{w}/{w}特展",
    slogans="一起来看{a}",
    notices="售罄, 免费",
    at_venue="{v} {t}, {t}（{v}）",
    billings="{x}《{w}》, {w} {x}",
    side_events="彩排, 见面会",
    fairs="大会, 博览会",
)
LANGUAGES = {ENGLISH: 12, FRENCH: 3, GERMAN: 2, SPANISH: 2, CHINESE: 1}
_ONSETS = (*"bcdfghjklmnprstvwz", "br", "ch", "gr", "sh", "st", "tr")
_ENDINGS = (*"nlrsma", "rd", "ck", "ton", "ley", "tt")
_HAN = "安宝晨德东芳飞国海华嘉杰金静凯兰丽林龙美明宁平庆荣瑞松天文欣阳永玉泽志"


def proper_name(language: Language, random: Random) -> str:
    if language is CHINESE:
        return "".join(random.choices(_HAN, k=3))
    if random.random() < 0.2:
        return language.pick("nouns", random)
    syllables = (random.choice(_ONSETS) + random.choice("aaeeiioou") for _ in range(random.choice((1, 2, 2, 2, 3))))
    return ("".join(syllables) + random.choice(_ENDINGS)).title()


def phrases(language: Language, entry: str, random: Random, **given: str) -> list[str]:
    """The ways of saying one new thing of this sort; the first is the usual one."""
    a, b, c, d = (language.pick("nouns", random) for _ in range(4))
    x, y = (" ".join(proper_name(language, random) for _ in range(random.choice((1, 2, 2)))) for _ in range(2))
    work = language.pick("works", random).format(a=c, b=d)
    blanks = {"a": a, "b": b, "x": x, "y": y, "w": work, "n": random.randint(1, 10 ** random.randint(2, 4))} | given
    return language.pick(entry, random).format(**blanks).split("/")
