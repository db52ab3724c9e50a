void load() {
  // TODO(cuport module-loading): `cuModuleLoad` cannot be migrated
  cuModuleLoad(0, 0);
}
