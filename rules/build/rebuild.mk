# .cuport-built holds the settings, and then each target that was made from prerequisites with them.
# When a setting changes, those are dated back, so that they are made again. Nothing is done where
# the compiler is not on PATH, as under `sudo make install`.
cuport_settings := '$(subst ','\'',$(strip $(cuport_compiler) $(cuport_built_for) $(CUPORT_FLAGS)))'
cuport_built := $(if $(cuport_compiler),$(shell exec 2>/dev/null; list=.cuport-built; \
  if [ "$$(head -n 1 $$list)" != $(cuport_settings) ]; then \
    tail -n +2 $$list | while read -r made; do touch -c -h -t 198001020000 -- "$$made"; done; \
    printf '%s\n' $(cuport_settings) >$$list; \
  fi; [ -w $$list ] && echo $$list && tail -n +2 $$list))
# Make expands an exported variable for each recipe that it runs.
export cuport_record = $(and $(cuport_built),$^,$(filter-out $(cuport_built),$@),$(file >>.cuport-built,$@))
