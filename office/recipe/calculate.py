"""Stores the values of the formulas in the workbooks that are named, and changes nothing else in them.

openpyxl writes a formula with no value, which previews, phones and pandas all show as an empty cell.
"""
import contextlib
import io
import logging
import re
import sys
import tempfile
import warnings
import zipfile

warnings.simplefilter("ignore")
logging.disable(logging.CRITICAL)

import formulas
import numpy
import openpyxl
from lxml import etree

SPACE = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
APOSTROPHE = "\u02bc"


def values_of(path):
    """Returns each cell's value by its sheet, in capitals, and its reference."""
    book = openpyxl.load_workbook(path)
    # The library cannot follow a name that has an apostrophe, so it is given a copy without.
    for old in [name for name in book.sheetnames if "'" in name]:
        book[old].title = old.replace("'", APOSTROPHE)
        for cell in (cell for sheet in book.worksheets for row in sheet.rows for cell in row):
            if cell.data_type == "f" and isinstance(cell.value, str):
                cell.value = cell.value.replace(old.replace("'", "''") + "'!", old.replace("'", APOSTROPHE) + "'!")
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stderr(io.StringIO()):
        book.save(folder + "/book.xlsx")
        solution = formulas.ExcelModel().loads(folder + "/book.xlsx").finish().calculate()
    values = {}
    for key, cells in solution.items():
        found = re.fullmatch(r"'[^\[]*\[.*?\](.+)'!([A-Z]+\d+)(:[A-Z]+\d+)?", str(key))
        if found and hasattr(cells, "value"):
            place = found[1].replace(APOSTROPHE, "'").upper(), found[2]
            if not found[3] or place not in values:
                values[place] = cells.value[0, 0]
    return values


def store(cell, value):
    """Gives a cell its value, and returns that as text if it is an error."""
    kind, text = "str", str(value)
    if isinstance(value, formulas.XlError):
        kind = "e"
    elif isinstance(value, (bool, numpy.bool_)):
        kind, text = "b", str(int(value))
    elif isinstance(value, (int, float, numpy.number)):
        kind, text = "n", repr(float(value)).removesuffix(".0")
    elif type(value) is not str and not isinstance(value, numpy.str_):  # a reference to an empty cell
        kind, text = "n", "0"
    if text not in ("#NAME?", "#REF!"):  # which may be a function or a reference that only Excel knows
        cell.set("t", kind)
        stored = cell.find(SPACE + "v")
        (etree.SubElement(cell, SPACE + "v") if stored is None else stored).text = text
    return text if kind == "e" else None


def calculate(path):
    values, errors, packed = values_of(path), [], io.BytesIO()
    reader = openpyxl.reader.excel.ExcelReader(path)
    reader.read_manifest()
    reader.read_workbook()
    sheets = {relation.target: sheet.name for sheet, relation in reader.parser.find_sheets()}
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            content = old.read(name)
            if name in sheets:
                root = etree.fromstring(content)
                for formula in root.iter(SPACE + "f"):
                    cell = formula.getparent()
                    place = sheets[name].upper(), cell.get("r")
                    if place in values and not cell.findtext(SPACE + "v") and (error := store(cell, values[place])):
                        errors.append("%s!%s is %s" % (sheets[name], place[1], error))
                content = etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)
            new.writestr(name, content)
    with open(path, "wb") as file:
        file.write(packed.getvalue())
    if errors:
        print("%s has %d formulas with errors: %s." % (path, len(errors), ", ".join(errors[:8])))


for path in open(sys.argv[1], encoding="utf-8").read().split("\0"):
    calculate(path)
