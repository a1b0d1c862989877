"""The types of field. A new one is a file here and a line in `FIELD_TYPES`."""

from sourcemark.extract.proof.fieldtypes import choice, mention, text
from sourcemark.extract.proof.fieldtypes.stated import FieldType

FIELD_TYPES = {
    "text": FieldType(text.read, "the words themselves, without their label"),
    "date": FieldType(mention.read, "one date, as written"),
    "money": FieldType(
        mention.read, "one amount, with any sign, brackets, scale and currency", summable=True
    ),
    "quantity": FieldType(mention.read, "one measure, with its unit", summable=True),
    "number": FieldType(mention.read, "one number, with any sign and scale", summable=True),
    "boolean": FieldType(choice.read, "true or false, judged from the quote", choice.names),
    "choice": FieldType(choice.read, "one of its choices, judged from the quote", choice.names),
}
