import pytest
import yaml

import kgstem
from kgstem.mapping import load_mapping

DUKE = """<duke>
<object class="no.priv.garshol.duke.comparators.GeopositionComparator" name="Near">
  <param name="max-distance" value="200"/></object>
<schema><threshold>0.8</threshold>
<property type="id"><name>ID</name></property>
<property><name>NAME</name><comparator>no.priv.garshol.duke.comparators.JaroWinkler</comparator><low>0.1</low>
  <high>0.9</high></property>
<property><name>GEO</name><comparator>Near</comparator><low>0.3</low><high>0.7</high></property>
<property><name>SOUND</name><comparator>org.example.Phonetic</comparator><low>0.4</low><high>0.6</high></property>
</schema>
<sparql><param name="endpoint" value="http://kb.example/sparql"/><param name="triple-mode" value="false"/>
<param name="query" value="PREFIX ex: &lt;http://x.example/&gt; SELECT DISTINCT(?uri) ?name ?sound
 (CONCAT(?y, ',', ?x) AS ?geo) {
 GRAPH ?g { ?uri a ex:Inn ; rdfs:label ?name ; ex:in/ex:town 'Nice' ; geo:location ?p . ?p geo:lat ?y ; geo:long ?x .
 OPTIONAL { ?card ex:about ?uri ; ex:sound ?sound } }
 FILTER(CONTAINS(STR(?g), 'http://x.example/g/') &amp;&amp; !CONTAINS(STR(?g), 'old')) }"/>
<column name="uri" property="ID"/><column name="geo" property="GEO"/><column name="sound" property="SOUND"/>
<column name="name" property="NAME" cleaner="no.priv.garshol.duke.cleaners.LowerCaseNormalizeCleaner org.example.Stem"/>
</sparql></duke>"""
SILK = r"""<Silk><Prefixes><Prefix id="ex" namespace="http://x.example/"/></Prefixes>
<Interlinks><Interlink id="inns"><LinkType>skos:exactMatch</LinkType>
<SourceDataset dataSource="one" var="a"><RestrictTo>?a a ex:Inn . ?a ex:open "yes"</RestrictTo></SourceDataset>
<TargetDataset dataSource="two" var="b"><RestrictTo>{ ?b a ex:Pub } UNION { ?b a ex:Bar }</RestrictTo></TargetDataset>
<LinkageRule><Aggregate type="average">
<Compare metric="levenshteinDistance" threshold="3" weight="3">
<Input path="?b\ex:names/ex:text"/>
<TransformInput function="stem"><TransformInput function="lowerCase"><Input path="?a/rdfs:label[@lang = 'en']"/>
  </TransformInput></TransformInput>
</Compare>
<Compare metric="wgs84" threshold="0.5"><Input path="?a/ex:point"/><Input path="?b/ex:point"/>
  <Param name="unit" value="km"/></Compare>
</Aggregate></LinkageRule><Filter limit="1"/><Outputs><Output minConfidence="0.4"/></Outputs></Interlink>
<Interlink id="others"/></Interlinks></Silk>"""


def convert(tmp_path, text):
    (tmp_path / "c.xml").write_text(text)
    conversion = kgstem.import_config(tmp_path / "c.xml", tmp_path / "m.yaml")
    return conversion, yaml.safe_load(conversion.text), "\n".join(conversion.dropped)


def test_duke(tmp_path):
    conversion, content, dropped = convert(tmp_path, DUKE)
    assert {key: content[key] for key in ("matcher", "threshold", "class", "where", "graphs")} == {
        "matcher": "nb",
        "threshold": 0.8,
        "class": ["ex:Inn"],
        "where": {"ex:in/ex:town": ["Nice"]},
        "graphs": ["http://x.example/g/"],
    }
    assert content["fields"] == {
        "name": {
            "kind": "name",
            "path": "rdfs:label",
            "cleaners": ["lowercase", "unaccented", "trim"],
            "comparator": "jaro_winkler",
            "low": 0.1,
            "high": 0.9,
        },
        "geo": {
            "kind": "geo",
            "lat": "geo:location/geo:lat",
            "lon": "geo:location/geo:long",
            "comparator": "metres",
            "tolerance": 200,
            "low": 0.3,
            "high": 0.7,
        },
        "sound": {"kind": "text", "path": "^ex:about/ex:sound", "low": 0.4, "high": 0.6},
    }
    assert all(word in dropped for word in ("Phonetic", "Stem", "excludes old"))
    assert conversion.arguments == ["kgstem", "dedupe", "http://kb.example/sparql"]


def test_silk(tmp_path):
    conversion, content, dropped = convert(tmp_path, SILK)
    mapping = load_mapping(tmp_path / "m.yaml")
    label, geo = mapping.source.fields.values()
    assert (mapping.matcher, mapping.threshold) == ("linear", 0.7)
    assert (label.comparator, label.tolerance, label.weight, label.cleaners, geo.tolerance) == (
        "edits",
        3,
        3,
        ("lowercase",),
        500,
    )
    assert content["target"] == {
        "class": ["ex:Pub", "ex:Bar"],
        "where": {},
        "fields": {"label": {"path": "^ex:names/ex:text", "cleaners": []}},
    }
    assert all(word in dropped for word in ("stem", "@lang", "--interlink for others"))
    assert "--cardinality n:1 --predicate 'http://www.w3.org/2004/02/skos/core#exactMatch'" in conversion.command(
        "m.yaml"
    )


def test_a_converted_configuration_runs(tmp_path, turtle):
    convert(tmp_path, DUKE)
    inn = ':{} a :Inn ; rdfs:label "{}" ; :in [ :town "Nice" ] ; geo:location [ geo:lat {} ; geo:long 7.2 ] .'
    data = turtle(
        "d.ttl",
        inn.format("a", "Old Mill", 43.7) + inn.format("b", "OLD MILL", 43.7001) + inn.format("c", "Quay", 43.8),
    )
    assert kgstem.dedupe(data, mapping=tmp_path / "m.yaml").links.frame.select("source", "target").rows() == [
        ("http://x.example/a", "http://x.example/b")
    ]


def links_of(tmp_path, text, rows):
    convert(tmp_path, text)
    (tmp_path / "d.csv").write_text(rows)
    return kgstem.dedupe(tmp_path / "d.csv", mapping=tmp_path / "m.yaml").clusters()


def silk_on_sizes(attribute="", parameter=""):
    size = f'<TransformInput function="numReduce"><Input path="size"/>{parameter}</TransformInput>'
    return f"""<Silk><Interlinks><Interlink><SourceDataset/><TargetDataset/><LinkageRule><Aggregate type="average">
    <Compare metric="equality"><Input path="name"/><Input path="name"/></Compare>
    <Compare metric="num" threshold="0.5" {attribute}>{size}{size}</Compare>
    </Aggregate></LinkageRule></Interlink></Interlinks></Silk>"""


@pytest.mark.parametrize(
    ("text", "clusters"),
    [
        (silk_on_sizes(), ["ef"]),
        (silk_on_sizes('required="false"'), ["cd", "ef"]),
        (silk_on_sizes('required="true"'), ["ef"]),
        (silk_on_sizes().replace("<Silk>", '<Silk><DataSources><DataSource id="a"/></DataSources>'), ["cd", "ef"]),
        (silk_on_sizes(parameter='<Param name="keepPunctuation" value="false"/>'), ["ab", "ef"]),
    ],
    ids=range(5),
)
def test_silk_keeps_decimal_points_and_treats_missing_values_as_its_version_does(tmp_path, text, clusters):
    rows = "id,name,size\na,Alpha,1.5 ha\nb,Alpha,15 ha\nc,Gamma,7 ha\nd,Gamma,\ne,Delta,2.5 ha\nf,Delta,2.5\n"
    assert links_of(tmp_path, text, rows) == list(map(list, clusters))


def duke_on(comparator, more=""):
    return f"""<duke><schema><threshold>0.65</threshold><property type="id"><name>id</name></property>
    <property><name>name</name><comparator>{comparator}</comparator><low>0.1</low><high>0.9</high></property>{more}
    </schema><csv><column name="id"/><column name="name" cleaner="LowerCaseNormalizeCleaner"/><column name="title"/>
    </csv></duke>"""


def test_duke_strips_accents_and_an_absent_low_is_neutral(tmp_path):
    title = "<property><name>title</name><comparator>Levenshtein</comparator><high>0.6</high></property>"
    rows = "id,name,title\na,Zoë Müller,\nb,zoe muller,\nc,Ann Lee,Doctor\nd,Ann Lee,Mrs\n"
    assert links_of(tmp_path, duke_on("ExactComparator", title).replace("0.65", "0.89"), rows) == [
        ["a", "b"],
        ["c", "d"],
    ]


def test_duke_counts_edits_against_the_shorter_text(tmp_path):
    rows = "id,name,title\na,Old Mill,\nb,Old Mill Inn,\nc,Harbour House,\nd,Harbour Houses,\n"
    assert links_of(tmp_path, duke_on("Levenshtein"), rows) == [["c", "d"]]


def test_what_still_differs_is_listed(tmp_path):
    _, content, dropped = convert(tmp_path, DUKE.replace('<param name="max-distance" value="200"/>', ""))
    assert content["fields"]["geo"]["tolerance"] == 100
    assert "name, sound: letter case, accents and punctuation make no difference" in dropped
    negated = SILK.replace("<Aggregate ", '<Aggregate type="negate"><Aggregate ').replace(
        "</Aggregate>", "</Aggregate>" * 2
    )
    dropped = convert(tmp_path, negated.replace("lowerCase", "removeBlanks"))[2]
    assert "aggregation negate" in dropped and "removeBlanks is replaced" in dropped


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<LIMES/>", "<duke> or <Silk>"),
        ("<duke>", "not well-formed"),
        ("<duke/>", "compares nothing"),
        ("<Silk/>", "no <Interlink>"),
        (DUKE.replace("0.8", "high"), "not a number"),
        (DUKE.replace("GRAPH", "GRAF"), "cannot read the SPARQL"),
        (DUKE.replace("<low>0.1", "<low>7"), "low"),
    ],
)
def test_faults_are_named(cli, tmp_path, text, message):
    (tmp_path / "c.xml").write_text(text)
    outcome = cli("import", tmp_path / "c.xml")
    assert outcome.code == 1 and message in outcome.err


def test_all_the_public_configurations_convert(shared_data):
    paths = sorted((shared_data / "peer-configs").glob("*.xml"))
    assert paths and all("fields:" in kgstem.import_config(path).text for path in paths)


@pytest.mark.parametrize("tool", ["duke", "silk"])
def test_the_public_music_configurations_run(shared_data, tmp_path, tool):
    data = shared_data / "doremus" / "9-het"
    kgstem.import_config(shared_data / "peer-configs" / f"9-het-{tool}.xml", tmp_path / "m.yaml")
    links = kgstem.link(data / "source.ttl", data / "target.ttl", mapping=tmp_path / "m.yaml")
    assert kgstem.evaluate(links, data / "reference.rdf").true_positives > 5
