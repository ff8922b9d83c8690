"""Real triple stores on free loopback ports, for tests and benchmarks."""

import json
import socket
import subprocess
import time
import urllib.parse
import urllib.request
import uuid
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pyoxigraph

LOGIN = {"KGSTEM_USER": "writer", "KGSTEM_PASSWORD": "writer-secret"}
VIRTUOSO_INI = """\
[Database]
DatabaseFile = v.db
ErrorLogFile = v.log
LockFile = v.lck
TransactionFile = v.trx
xa_persistent_file = v.pxa
[TempDatabase]
DatabaseFile = t.db
TransactionFile = t.trx
[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
NumberOfBuffers = 60000
DirsAllowed = .
[HTTPServer]
ServerPort = 127.0.0.1:{http_port}
ServerThreads = 5
[SPARQL]
ResultSetMaxRows = {max_rows}
MaxQueryExecutionTime = 120
"""
JARS = Path("/usr/share/java")
JENA_NEEDS = (
    "jena-arq jena-base jena-core jena-iri commons-codec commons-compress commons-csv commons-io commons-lang3 "
    "dexx.collection gson guava httpclient httpclient-cache httpcore jackson-core jackson-databind jakarta.json-api "
    "jsonld-java protobuf slf4j-api slf4j-nop thrift titanium-json-ld"
).split()
_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _parse(data):
    """Quads from a file, or from TriG text."""
    if isinstance(data, Path):
        return pyoxigraph.parse(path=data, lenient=True, rename_blank_nodes=True)
    return pyoxigraph.parse(data, format=pyoxigraph.RdfFormat.TRIG, lenient=True, rename_blank_nodes=True)


def _as_nquads(data, graph):
    def place(quad):
        unnamed = graph and isinstance(quad.graph_name, pyoxigraph.DefaultGraph)
        return pyoxigraph.Quad(*quad.triple, pyoxigraph.NamedNode(graph)) if unnamed else quad

    return pyoxigraph.serialize(map(place, _parse(data)), format=pyoxigraph.RdfFormat.N_QUADS)


class Server:
    """Loads and queries without kgstem's client, so that tests check it against something else."""

    url: str

    def select(self, query):
        """Rows as tuples of text."""
        form = self._form("query", query)
        request = urllib.request.Request(self.url, form, {"Accept": "application/sparql-results+json"})
        with _direct.open(request) as reply:
            result = json.load(reply)
        names = result["head"]["vars"]
        return [tuple(row.get(name, {}).get("value") for name in names) for row in result["results"]["bindings"]]

    def _form(self, name, text):
        return urllib.parse.urlencode({name: text}).encode()

    def triples(self, graph):
        pattern = f"GRAPH <{graph}> {{ ?s ?p ?o }}"
        count = int(self.select(f"SELECT (COUNT(*) AS ?n) {{ {pattern} }}")[0][0])
        rows = set()
        for _ in range(5):  # Unsorted pages may overlap, so one pass can miss rows.
            offset = 0
            while page := self.select(f"SELECT ?s ?p ?o {{ {pattern} }} OFFSET {offset} LIMIT 1000000"):
                rows.update(page)
                offset += len(page)
            if len(rows) >= count:
                break
        assert len(rows) == count
        return rows


class Oxigraph(Server):
    update_path = "/update"

    def __init__(self, port):
        self.root = f"http://127.0.0.1:{port}"
        self.url = f"{self.root}/query"

    def load(self, data, graph=None):
        """Add a file (a Path) or TriG text. Triples outside named graphs go to `graph`."""
        self._post("/store", _as_nquads(data, graph), "application/n-quads")

    def update(self, request):
        self._post(self.update_path, self._form("update", request), "application/x-www-form-urlencoded")

    def clear(self):
        self.update("DROP ALL")

    def _post(self, path, body, content_type):
        _direct.open(urllib.request.Request(self.root + path, body, {"Content-Type": content_type})).close()


class Jena(Oxigraph):
    """Served by JenaServer.java, at the same paths."""


class Rdflib(Oxigraph):
    """rdflib-endpoint. Its default graph is the union of all."""

    update_path = "/"

    def __init__(self, port):
        super().__init__(port)
        self.url = f"{self.root}/"

    def load(self, data, graph=None):
        quads = pyoxigraph.parse(_as_nquads(data, graph), format=pyoxigraph.RdfFormat.N_QUADS)
        self.update(f"INSERT DATA {{ {' '.join(f'GRAPH {quad.graph_name} {{ {quad.triple} }}' for quad in quads)} }}")

    def _form(self, name, text):
        return super()._form(name, text.replace("%", "%25"))


class Virtuoso(Server):
    UNNAMED = "urn:test:unnamed"

    def __init__(self, folder, sql_port, http_port):
        self.folder, self.sql_port = folder, sql_port
        self.url = f"http://127.0.0.1:{http_port}/sparql"
        self.own_graphs = set()

    def sql(self, *statements):
        command = ["isql-vt", f"127.0.0.1:{self.sql_port}", "dba", "dba"]
        script = "".join(f"{statement};\n" for statement in statements)  # On the command line, isql would decode `%3A`.
        done = subprocess.run(command, input=script, capture_output=True, text=True, errors="replace", check=True)
        assert "*** Error" not in done.stdout + done.stderr, done.stdout + done.stderr

    def load(self, data, graph=None):
        """Add a file (a Path) or TriG text. Virtuoso has no unnamed graph."""
        file = self.folder / f"{uuid.uuid4().hex}.nq"
        file.write_bytes(_as_nquads(data, graph or self.UNNAMED))
        self.sql(f"DB.DBA.TTLP_MT(file_open('{file.name}'), '', '{self.UNNAMED}', 512)")
        file.unlink()

    def update(self, request):
        self.sql(f"SPARQL {request}")

    def graphs(self):
        return {graph for graph, _ in self.select("SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g")}

    def clear(self):
        if added := self.graphs() - self.own_graphs:
            self.sql("log_enable(2)", *(f"SPARQL CLEAR GRAPH <{graph}>" for graph in added))


@contextmanager
def _running(command, folder, ready):
    log = folder / "server.log"
    with log.open("wb") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=subprocess.STDOUT)
    try:
        deadline = time.monotonic() + 180
        while ready not in log.read_bytes():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        yield
    finally:
        process.kill()
        process.wait()


@contextmanager
def running_oxigraph(program, folder):
    port = free_port()
    with _running([program, "serve", "--location", "data", "--bind", f"127.0.0.1:{port}"], folder, b"Listening"):
        yield Oxigraph(port)


@contextmanager
def running_rdflib(program, folder):
    port = free_port()
    command = [program, "serve", "--enable-update", "--host", "127.0.0.1", "--port", str(port)]
    with _running(command, folder, b"Uvicorn running"):
        yield Rdflib(port)


@contextmanager
def running_jena(java, folder):
    # Debian's build looks for these messages at a path where it does not put them.
    with zipfile.ZipFile(JARS / "jena-core.jar") as jar:
        for name in (name for name in jar.namelist() if name.endswith(".properties") and "/ext/" in name):
            (copy := folder / name.replace("org/apache/jena/ext/", "")).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(jar.read(name))
    port, classes = free_port(), ":".join([".", *(str(JARS / f"{name}.jar") for name in JENA_NEEDS)])
    lean = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dsun.net.httpserver.nodelay=true"]
    command = [java, *lean, "-cp", classes, Path(__file__).with_name("JenaServer.java"), str(port)]
    with _running(command, folder, b"Listening"):
        yield Jena(port)


@contextmanager
def running_virtuoso(program, folder, max_rows=1000):
    """Anyone may read. `LOGIN` may write."""
    ports = {"sql_port": free_port(), "http_port": free_port()}
    is_new = not (folder / "v.db").exists()
    (folder / "v.lck").unlink(missing_ok=True)  # The last server here was killed.
    (folder / "virtuoso.ini").write_text(VIRTUOSO_INI.format(max_rows=max_rows, **ports))
    with _running([program, "+foreground", "+configfile", "virtuoso.ini"], folder, b"Server online"):
        server = Virtuoso(folder, **ports)
        user, password = LOGIN.values()
        if is_new:
            server.sql(f"DB.DBA.USER_CREATE('{user}', '{password}')", f'GRANT SPARQL_UPDATE TO "{user}"')
            server.own_graphs = server.graphs()
        yield server
