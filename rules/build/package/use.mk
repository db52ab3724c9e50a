
# The support headers are in a package that several projects share. Set this if it lies elsewhere.
CUPORT_PACKAGE ?= $(cuport_root)/@way@
override @PREFIX@_INCLUDE += -idirafter '$(CUPORT_PACKAGE)/include'
