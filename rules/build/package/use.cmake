
# The support headers are in a package that several projects share. If it lies elsewhere, set
# CUPORT_PACKAGE or CMAKE_PREFIX_PATH.
find_package(cuport @version@ EXACT REQUIRED CONFIG
             HINTS ${CUPORT_PACKAGE} ENV CUPORT_PACKAGE "${CUPORT_ROOT}/@way@")
set(CUPORT_INCLUDE "${cuport_INCLUDE_DIR}" CACHE INTERNAL "")
