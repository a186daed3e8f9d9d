"""The units that procedures use. Pint knows their sizes; only their spellings are here.

Pint's own parser is not used on text, since it finds a unit in too many words: "a", "at", "pin", "dip".
"""

from __future__ import annotations

from functools import cache
from typing import Any

BARE_DEGREE = "bare_degree"

# A spelling with a capital letter must be written so. Any spelling of three letters or more may add an "s".
_SPELLINGS = {
    "time": {
        "millisecond": "millisecond,ms",
        "second": "second,sec,s",
        "minute": "minute,min",
        "hour": "hour,hr,hrs,h",
        "day": "day",
        "week": "week,wk",
        "month": "month",
        "year": "year",
    },
    "temperature": {
        "degC": "° c,degree c,deg c,degree celsius,° celsius,degree centigrade,celsius,centigrade,C,oC,℃",
        "degF": "° f,degree f,deg f,degree fahrenheit,° fahrenheit,fahrenheit,F,oF,℉",
        "kelvin": "kelvin",
        BARE_DEGREE: "°,degree,deg",
    },
    "volume": {
        "nanoliter": "nanolitre,nanoliter,nl",
        "microliter": "microlitre,microliter,μl,ul,mcl",
        "milliliter": "millilitre,milliliter,ml,mls,cc",
        "centiliter": "centilitre,centiliter,cl",
        "deciliter": "decilitre,deciliter,dl",
        "liter": "litre,liter,l",
        "teaspoon": "teaspoon,teaspoonful,tea spoon,tsp",
        "tablespoon": "tablespoon,tablespoonful,table spoon,tbsp,tbs,tbl",
        "fluid_ounce": "fluid ounce,fl oz,fl . oz",
        "cup": "cup,cupful",
        "pint": "pint",
        "quart": "quart,qt",
        "gallon": "gallon,gal",
    },
    "mass": {
        "nanogram": "nanogram,ng",
        "microgram": "microgram,μg,ug,mcg",
        "milligram": "milligram,mg",
        "gram": "gram,gramme,g,gm",
        "kilogram": "kilogram,kilo,kg",
        "ounce": "ounce,oz",
        "pound": "pound,lb,lbs",
    },
    "length": {
        "nanometer": "nanometre,nanometer,nm",
        "micrometer": "micrometre,micrometer,micron,μm,um",
        "millimeter": "millimetre,millimeter,mm",
        "centimeter": "centimetre,centimeter,cm",
        "meter": "metre,meter,m",
        "kilometer": "kilometre,kilometer,km",
        "inch": 'inch,inches,in,",″',
        "foot": "foot,feet,ft",
        "mile": "mile",
    },
    "angle": {"turn": "turn,full turn,revolution,rotation", "degree": ""},
    "torque": {
        "newton * meter": "Nm,NM,n · m,N m,n - m,newton metre,newton meter,newton - metre,newton - meter",
        "foot * force_pound": "ft - lb,ft - lbs,ft lb,ft lbs,lb - ft,lb ft,foot - pound,foot pound,pound - feet",
        "inch * force_pound": "in - lb,in - lbs,lb - in,inch - pound,inch pound",
    },
    "pressure": {
        "psi": "psi,pound per square inch,pounds per square inch",
        "bar": "bar",
        "millibar": "millibar,mbar",
        "kilopascal": "kilopascal,kpa",
        "mmHg": "mmhg,mm hg,millimetres of mercury,millimeters of mercury",
        "atmosphere": "atm",
    },
    "rotation": {"rpm": "rpm,revolutions per minute,revolutions a minute"},
    "acceleration": {"standard_gravity": "x g,xg,\u00d7 g,rcf,times gravity"},
    "frequency": {"hertz": "hertz,hz", "1 / minute": "bpm,per minute,a minute,beats per minute"},
    "flow": {"liter / minute": "l / min,lpm,litre per minute,litres per minute,liters per minute,litres a minute"},
    "concentration": {
        "molar": "molar,M",
        "millimolar": "millimolar,mM",
        "micromolar": "micromolar,μM,uM",
        "nanomolar": "nanomolar,nM",
    },
    "density": {"mg / ml": "mg / ml,μg / μl,ug / ul,g / l", "ug / ml": "μg / ml,ug / ml,ng / μl,ng / ul,mg / l"},
    "share": {"percent": "%,percent,per cent"},
    "voltage": {"volt": "volt,v", "millivolt": "millivolt,mV"},
    "current": {"ampere": "ampere,amp,A", "milliampere": "milliamp,mA"},
    "resistance": {"ohm": "ohm,Ω", "kiloohm": "kilohm,kΩ"},
    "power": {"watt": "watt,w", "kilowatt": "kilowatt,kw"},
    "energy": {"joule": "joule,J"},
}
_DIMENSIONS = {"": "count"} | {unit: dimension for dimension, units in _SPELLINGS.items() for unit in units}
_READINGS = {BARE_DEGREE: ("degC", "degF", "degree"), "ounce": ("ounce", "fluid_ounce")}

UNIT_BY_SPELLING = {
    tuple(written.split()): unit
    for units in _SPELLINGS.values()
    for unit, spellings in units.items()
    for spelling in filter(None, spellings.split(","))
    for written in {spelling, spelling + "s" * (len(spelling) > 2), spelling.replace("degree ", "degrees ")}
}


def readings(unit: str) -> dict[str, str]:
    """The units that `unit` may mean, the likeliest first, each with its dimension."""
    return {reading: _DIMENSIONS[reading] for reading in _READINGS.get(unit, (unit,))}


def in_base_units(low: float, high: float, unit: str) -> tuple[float, float]:
    factor, offset = _conversion(unit) if unit else (1.0, 0.0)
    return low * factor + offset, high * factor + offset


@cache
def _conversion(unit: str) -> tuple[float, float]:
    zero, one = (_registry().Quantity(value, unit).to_base_units().magnitude for value in (0.0, 1.0))
    return one - zero, zero


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
