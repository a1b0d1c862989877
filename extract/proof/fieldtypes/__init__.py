"""The types of field. A new one is a file here, a line below and a name in `FieldType`."""

from sourcemark.extract.proof.fieldtypes import choice, mention, text
from sourcemark.extract.proof.fieldtypes.stated import FieldTypeReader

FIELD_TYPES = {
    "text": FieldTypeReader(text.read, "the words themselves, without their label"),
    "date": FieldTypeReader(mention.read, "one date, as written"),
    "money": FieldTypeReader(
        mention.read, "one amount, with any sign, brackets, scale and currency"
    ),
    "quantity": FieldTypeReader(mention.read, "one measure, with its unit"),
    "number": FieldTypeReader(mention.read, "one number, with any sign and scale"),
    "boolean": FieldTypeReader(choice.read, "true or false, judged from the quote", choice.names),
    "choice": FieldTypeReader(
        choice.read, "one of its choices, judged from the quote", choice.names
    ),
}
