"""Words that say little about which event is meant, or much. A small job cannot learn them from its own counts."""

from functools import cache

import polars as pl

from kgstem.fields.language.normalise import normalise

FORMS = """
live concert show tour presents present presented with featuring feat ft special guest guests an evening night event
festival fest conference conf con summit congress expo fair edition annual days day week exhibition class meeting
tickets ticket sold out free new online performing performance for to from
spectacle avec tournée présente soirée exposition édition complet gratuit en au aux pour
konzert mit präsentiert ausstellung tage ausverkauft im am von für zum zur
concierto con gira presenta exposición edición agotado entradas gratis concerto mostra edizione
met tentoonstelling uitverkocht koncert wystawa festiwal konsert med konsertti näyttely com exposição
концерт фестиваль выставка спектакль
"""
"""What sort of event it is, notices, and small words. They come and go between listings of one event."""

VARIANTS = """
men mens women womens boys girls kids children teen teens adult adults junior senior beginner beginners intermediate
advanced morning afternoon early late
hommes femmes enfants adultes débutants avancés matin herren damen kinder erwachsene anfänger fortgeschrittene
masculino femenino infantil adultos iniciación avanzado maschile femminile bambini adulti heren dames
afterparty preparty parking rehearsal reception vernissage finissage répétition einführung generalprobe ensayo
"""
"""Whom it is for, and side events. A title with one of them names something other than the title without."""

NO_PLACE = "online virtual virtuel ligne línea zoom webinar livestream hybrid various announced tbc"


@cache
def listed(words: str) -> pl.Series:
    """The words as they stand in normalised text, as one list for `is_in`."""
    return normalise(pl.Series(words.split())).implode()
