"""Every weight that the rules give a candidate, and why.

A candidate starts from its label's role: 6 for a hint, 9 for a short label and 11 for a full one.
Gains are positive and losses negative. A name ending in `_SCORE` replaces the starting score.
"""

from sourcemark.extract.labels.targets import PhraseRole

# Choosing
FLOOR = 4  # below this, a candidate is not worth giving
TIE = 1  # two values are equally good when their scores are closer than this
LEAD = 2  # the best is established only when it leads every other value by this much

# The words around a label
STRAY_WORD = -3  # an unknown word may make the label another field's
STRAY_WORD_BY_SHORT_LABEL = -5.5  # "date" and "total" mean whatever stands beside them
FURTHER_STRAY_WORD = -0.25  # the first did the harm; the rest only break ties
INCLUDING = 2  # "Total incl. VAT" says which total it is
COMPOUND = -8  # "salary sacrifice" is not the salary
UNDER_LABEL = -1  # a label speaks more surely for what is beside it
IN_SENTENCE = -3  # running text mentions what a caption states
INNER_ITEM = -2.5  # in JSON or XML, an item of a list speaks only for itself
DEEPER_KEY = -1.5  # of two keys called "date", the outer is the document's

# Figures by a label
DEFINED_TERM = 3  # `1 May (the "Effective Date")` names the value outright
DEFINED_TERM_APART = -4  # with words between, the term may name those
ONE_OF_ROW = -3.5  # the label serves several amounts
ITEM_HEADING = -3  # "Amount" over a wide table heads the items, not the total
OF_CORRECTED = -4  # on a credit note, a bare "Date" beats "Invoice date"

# Arithmetic
PAID = 5  # the cash less the change is the best proof of a total
TOTAL_ADDS_UP = 2.5  # enough to lift a short label over a full one
COLUMN_ADDS_UP = 3  # the column's foot is the sum of what is above it
SUM_HOLDS = 3  # the spec's own `sum_of` comes out
ZERO_TOTAL = -3  # a nil balance is rarely the total wanted
ROUNDED_TOTAL = LEAD  # over the total before rounding, which it replaces
PAID_SCORE = PhraseRole.SHORT - 1  # what was paid is nearly as good as "Total"
SURE_TOTAL = PhraseRole.SHORT - 1  # a total that adds up and reaches this is beyond doubt

# Dates
WITH_CLOCK = 1  # a till prints the time beside the date of the sale
DATELINE = 1  # a letter's date stands alone, or after a place
AFTER_RIVAL = -1.5  # a "date" beside another document's number may be that one's
RUNS_ON_FROM_RIVAL = -6  # in `Order 12, dated 3 May` it surely is
MAIL_HEADER = -3.5  # a mail is often sent later than the invoice in it
ITEM_PERIOD = -5  # a priced row's dates are that item's
FIRST_STATED = 2  # an agreement gives its own date before it cites others
IN_PREAMBLE = 2  # more so under a full label in its opening lines
SIGNED_SCORE = FLOOR + 1  # the last signature beats a date with nothing to explain it

# Codes
TITLE_NUMBER_SCORE = PhraseRole.LABEL - 1  # `Invoice no. 7 of 3 May` yields only to a full label
TITLE_NUMBER_APART = -2  # words between them may say that it is another number
HINTED_TITLE_SCORE = PhraseRole.HINT + 1.5  # `Memorandum of costs no. 7 dated 3 May` is a title
IN_PASSING = -2.5  # a document heads its own number, and cites others in passing
NAMED_BY_TITLE = 4  # an invoice's number beats its order's, under labels that are as good
NUMBER_LABEL_FOR_CODE = -3  # "Account no." may still label a code of the field's shape
NUMBER_LABEL_FOR_TEXT = -8  # "Customer no." does not label the customer

# Governing law
OTHER_SUBJECT = -3  # nothing in the sentence says that it is about this agreement
LAW_BEFORE_LABEL = -2  # "governed by" is the usual form, and "applies" is said of any law
FEDERAL_LAW = -1  # it applies in any case, so a state's law is the choice

# Letterheads
HEAD_SCORE = FLOOR + 0.5  # a bare name counts only in the first three lines
LINES_PER_POINT = 5  # the further down, the likelier that it is the buyer's
FOOTER_SCORE = FLOOR + 0.6  # a legal name in the small print just beats a bare one at the head
LEGAL_FORM = 2  # "Ltd" shows that it is a business
TRADE_WORD = 1  # "Bakery" suggests so
LARGE_TYPE = 2.5  # a letterhead is set larger than the address of whoever is billed
REPEATED_IN_FOOTER = 3  # the seller's name comes back in the small print, and the buyer's does not
EXTENDS_HEAD = 2  # the footer gives in full the name that the head shortens
