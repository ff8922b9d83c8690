"""Words for made places. Distinctive words are invented, since a model never sees them, only how they compare."""

from dataclasses import dataclass, replace
from functools import cache
from random import Random

import polars as pl

from kgstem.fields.language.generic import TABLE, generic_words


@dataclass(frozen=True)
class Language:
    trades: list[tuple[str, list[str]]]
    """A category, and the generic words that name such places."""
    complexes: list[str]
    parts: list[str]
    """Things that belong to a place, carry its name and are not it."""
    series: list[str]
    """Words that a number or letter follows."""
    marks: list[str]
    asides: list[str]
    """Words that publishers add or drop at will."""
    streets: list[tuple[str, str]]
    """Long and short forms."""
    joiner: str

    @property
    def unspaced(self) -> bool:
        return not self.joiner


def _trades(text: str) -> list[tuple[str, list[str]]]:
    return [(name.strip(), words.strip().split(", ")) for name, words in (t.split(":") for t in text.split(";"))]


ENGLISH = Language(
    _trades(
        """restaurant: Restaurant, Kitchen, Grill, Bistro, Bar & Grill, Thai Cuisine, Pizza, Pizzeria, Diner;
        restaurant: Ristorante, Trattoria, Chinese Restaurant, Sushi Bar, Noodle House; bar: Bar, Pub, Tavern, Lounge;
        cafe: Cafe, Coffee, Coffee House, Bakery, Tea Room, Patisserie; hotel: Hotel, Inn, Inn & Suites, Hostel;
        shop: Store, Market, Boutique, Books, Shoes, Hardware, Supply, Florist, Gift Shop, Furniture;
        beauty: Salon, Hair Studio, Spa, Barber Shop, Nails; bank: Bank, Credit Union, Insurance Agency;
        clinic: Clinic, Dental, Family Dentistry, Medical Center, MD, DDS; pharmacy: Pharmacy, Drug Store;
        school: School, Elementary School, High School, Academy, College; church: Church, Baptist Church, Chapel;
        museum: Museum, Gallery, Theatre, Cinema; library: Library, Public Library; park: Park, Garden, Playground;
        gym: Gym, Fitness, Yoga Studio, Sports Club; car repair: Auto Repair, Motors, Tire Service, Auto Body;
        office: Associates, Law Office, Realty, Consulting Group, Construction, Plumbing & Heating, Printing;
        office: Enterprises, Management, Travel, Cleaners, Landscaping, Design, Electric, Systems, Industries;
        station: Station, Bus Stop, Metro Station; police: Police Station, Fire Station, Post Office"""
    ),
    "Mall, Plaza, Shopping Centre, Tower, Building, Hospital, Museum, Library, Hotel, University, Station, Park".split(
        ", "
    ),
    [
        "Parking",
        "Car Park",
        "Cafe",
        "Cafe",
        "Shop",
        *"Gift Shop, ATM, Entrance, Bus Stop, Restaurant, Library, Pharmacy, Bar, Gym".split(", "),
    ],
    ["Gate", "Block", "Terminal", "Tower", "Building", "Exit", "Hall", "Pier", "Platform", "Lot", "", "", ""],
    ["North", "South", "East", "West", "Upper", "Lower"],
    ["Inc", "LLC", "Ltd", "Co", "& Sons", "Group", "Services", "Centre", "Original", "Express", "Main Branch"],
    [("Street", "St"), ("Avenue", "Ave"), ("Road", "Rd"), ("Boulevard", "Blvd"), ("Lane", "Ln"), ("Way", "Way")],
    " ",
)
CHINESE = Language(
    _trades(
        """美食: 餐厅, 饭店, 酒楼, 火锅, 烧烤, 面馆, 小吃, 川菜馆, 麻辣烫, 饺子馆;
        咖啡: 咖啡, 蛋糕, 茶馆; 酒店: 酒店, 宾馆, 大酒店, 客栈;
        商店: 超市, 便利店, 专卖店, 水果店, 五金, 服饰; 美容: 美容, 美发, 足浴;
        银行: 银行, 保险; 医院: 医院, 诊所, 大药房, 口腔; 学校: 小学, 中学, 幼儿园, 培训中心;
        公园: 公园, 景区; 公司: 科技有限公司, 贸易有限公司, 律师事务所; 汽车: 加油站, 汽车维修"""
    ),
    ["广场", "大厦", "购物中心", "小区", "医院", "大学", "公园", "酒店"],
    ["停车场", "-地下停车场", "(公交站)", "-卫生间", "售票处", "餐厅", "超市", "-入口"],
    ["号楼", "号门", "期", "区", "座"],
    ["东门", "南门", "西门", "北门"],
    ["店", "总店", "有限公司", "中心", "旗舰店"],
    [("路", "路"), ("街", "街"), ("大道", "大道")],
    "",
)

LARGE = [
    ("park", "Park", 15),
    ("university", "University", 15),
    ("airport", "Airport", 60),
    ("neighbourhood", "", 40),
    ("village", "", 50),
    ("city", "", 100),
    ("lake", "Lake", 40),
]
"""A category, its generic word, and how many times further apart than a shop's its records lie."""


@cache
def _translations() -> dict[str, list[str]]:
    table = pl.read_csv(TABLE).drop_nulls(["sorts", "english"])
    return dict(table.group_by("english", maintain_order=True).agg("word").rows())


@cache
def english_of(word: str) -> str:
    """Of a generic word in Chinese, as far as the word table knows it."""
    known = generic_words().space_out(pl.Series([word])).item().split()[-1]
    return next((english for english, words in _translations().items() if known in words), "").title()


def foreign(random: Random) -> Language:
    """English with other generic words, of which the word table knows most."""

    def translated(phrase: str) -> str:
        known = _translations().get(phrase.lower().rpartition(" ")[2]) if random.random() < 0.8 else None
        return random.choice(known).title() if known else invented(ENGLISH, random)

    return replace(
        ENGLISH,
        trades=[(category, [translated(word) for word in words[:3]]) for category, words in ENGLISH.trades],
        complexes=[translated(word) for word in ENGLISH.complexes],
        streets=[(word, word[:2]) for word in (invented(ENGLISH, random) for _ in range(4))],
    )


_ONSETS = "b br c ch cl d dr f fl g gr h j k l m n p pr r s sh st t th tr v w y z".split()
_VOWELS = "a e i o u a e i o ea ou ai ie".split()
_CODAS = ["", "", "", "", "n", "r", "l", "s", "t", "m", "ck", "nd", "ll", "ng", "rt"]
_CHARACTERS = (
    "华金新龙海天大中东福源鑫安泰兴和明红光阳家美乐宝丰盛达永康瑞祥德顺利佳凯恒宏远春江山林云星飞雅紫竹青白玉香湘"
    "老王李张刘陈杨黄赵周吴徐孙马朱胡郭何高罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆"
)


def invented(language: Language, random: Random) -> str:
    if language.unspaced:
        return "".join(random.choices(_CHARACTERS, k=random.choice((2, 2, 2, 3))))
    syllables = random.choice((1, 2, 2, 2, 3))
    return "".join(random.choice(part) for _ in range(syllables) for part in (_ONSETS, _VOWELS, _CODAS)).title()


_SPELLINGS = [
    pair.split(":") for pair in "k:c c:k y:i i:y ch:tch sh:ch v:w w:v ou:u u:ou j:dzh h:kh s:z f:ph e:a o:u".split()
]


def respelt(word: str, random: Random) -> str:
    """As another language or transliteration has it."""
    for old, new in random.sample(_SPELLINGS, 4):
        word = word.lower().replace(old, new).title()
    return word + random.choice(("", "", "", "", "a", "e", "sk"))


def misspelt(word: str, random: Random) -> str:
    at = random.randrange(len(word))
    other = random.choice("abcdefghiklmnoprstuy" if word.isascii() else _CHARACTERS)
    start, letter, rest = word[:at], word[at], word[at + 1 :]
    slips = ["", letter * 2, other, letter + other]
    return random.choice([*(start + slip + rest for slip in slips), start + rest[:1] + letter + rest[1:]]) or word
