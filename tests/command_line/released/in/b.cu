void load() {
  cuModuleLoad(0, 0);
}
