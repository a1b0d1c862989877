"""The lower end of a range, which may share the scale of the upper."""

import re

from sourcemark.normalize.amounts.figures import Figure
from sourcemark.normalize.amounts.numerals import read_number
from sourcemark.normalize.amounts.scale_words import scale_word, short_scale
from sourcemark.normalize.candidates import times_ten_to
from sourcemark.normalize.passage import Passage

END_OF_RANGE = "it is one end of a range"

_DASH = re.compile(r" ?- ?")


def mark_lower_end(passage: Passage, figure: Figure, *, measured: bool = False) -> None:
    """In "$10 to 20 million", the first amount is probably millions too."""
    folded, currencies = passage.folded, passage.lexicon.currencies
    dash = _DASH.match(folded, figure.end)
    position = dash.end() if dash else passage.lexicon.to.skip(folded, figure.end)
    if position == figure.end:
        return
    position = currencies.skip(folded, position)
    upper = read_number(passage, position + (passage.at(position) == " "))
    if upper is None or upper.spelled != figure.spelled:
        return
    if dash and dash[0] == "-":
        figure.doubt = figure.doubt or END_OF_RANGE
    if measured or figure.power or figure.values[0] >= 1000:
        return
    marker = currencies.after(folded, upper.end)
    scale = scale_word(passage, upper, upper.end) or short_scale(passage, upper)
    power = upper.power or (scale and scale[0][0]) or (marker and marker[0].power) or 0
    if power > 0 and figure.values[0] < times_ten_to(upper.values[0], -upper.power):
        figure.values = (times_ten_to(figure.values[0], power), *figure.values)
        figure.note = "the scale at the end of the range may apply to this amount too"
