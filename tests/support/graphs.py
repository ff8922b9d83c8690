"""Two made graphs of the same things, in which most names of the second are in a script that hides them."""

import random
from dataclasses import dataclass
from pathlib import Path

TYPE, LABEL = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type", "http://www.w3.org/2000/01/rdf-schema#label"
CLASSES = {"a": ("Film", "Person"), "b": ("Movie", "Human")}
RELATIONS = {"a": ("director", "star", "writer"), "b": ("directedBy", "cast", "script")}


@dataclass(frozen=True)
class Graphs:
    files: tuple[Path, Path]
    matches: set[tuple[str, str]]

    def score(self, links):
        found = set(links.select("source", "target").rows())
        return len(found & self.matches) / max(len(found), 1), len(found & self.matches) / len(self.matches)


def make_graphs(folder, size=300, readable=0.2, seed=0):
    """Even numbers are films and odd ones people. Each side lacks a twentieth of them, and a tenth of the edges."""
    chance = random.Random(seed)

    def word(letters):
        return "".join(chance.choices(letters, k=3))

    syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
    characters = [chr(code) for code in range(0x4E00, 0x5200)]
    names = [f"{word(syllables)} {word(syllables)}".title() for _ in range(size)]
    labels = {"a": names, "b": [name if chance.random() < readable else word(characters) for name in names]}
    edges = [(film, kind, chance.randrange(1, size, 2)) for film in range(0, size, 2) for kind in (0, 1, 1, 1, 1, 2)]
    edges += [(film, 2, 1) for film in range(0, size, 4)]  # a hub
    kept = {}
    for side in "ab":
        kept[side], at = {n for n in range(size) if chance.random() > 0.05}, f"http://{side}.example/"
        lines = [f'<{at}{n}> <{LABEL}> "{labels[side][n]}" .' for n in kept[side]]
        lines += [f"<{at}{n}> <{TYPE}> <{at}{CLASSES[side][n % 2]}> ." for n in kept[side]]
        lines += [
            f"<{at}{s}> <{at}{RELATIONS[side][kind]}> <{at}{o}> ."
            for s, kind, o in edges
            if s in kept[side] and o in kept[side] and chance.random() > 0.1
        ]
        (folder / f"{side}.nt").write_text("\n".join(lines) + "\n", "utf-8")
    matches = {(f"http://a.example/{n}", f"http://b.example/{n}") for n in kept["a"] & kept["b"]}
    return Graphs((folder / "a.nt", folder / "b.nt"), matches)
