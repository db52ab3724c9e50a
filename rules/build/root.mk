cuport_comma := ,
cuport_space := $(subst ,, )
cuport_open := (
cuport_close := )
cuport_semicolon := ;
cuport_hash := \#
cuport_root := $(dir $(lastword $(MAKEFILE_LIST)))..
# The root for commands. No quoting holds for some characters once a command is handed to a sub-make,
# so a path with those stays relative.
cuport_escape = $(if $1,$(call cuport_escape,$(wordlist 2,99,$1),$(subst $(firstword $1),\$(firstword $1),$2)),$2)
cuport_odd := $(strip $(foreach c,' " ` $$ \ $(cuport_hash),$(findstring $c,$(abspath $(cuport_root)))))
cuport_quoted_root := $(if $(cuport_odd),'$(subst ','\'',$(cuport_root))',$(subst \
  $(cuport_space),\ ,$(call cuport_escape,; & | < > * ? [ { ! ( ),$(abspath $(cuport_root)))))
