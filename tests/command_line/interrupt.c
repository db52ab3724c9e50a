// Preloaded into cuport, this stops it at a chosen change to the disk. INTERRUPT_AT counts the
// changes from 1. With INTERRUPT_KILLS set the process is killed; otherwise the call fails.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

static int is_stopped(void) {
  static atomic_int changes;
  if (++changes != atoi(getenv("INTERRUPT_AT"))) return 0;
  if (getenv("INTERRUPT_KILLS")) raise(SIGKILL);
  errno = ENOSPC;
  return 1;
}

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

int rename(const char* from, const char* to) { return is_stopped() ? -1 : REAL(rename)(from, to); }
int unlink(const char* path) { return is_stopped() ? -1 : REAL(unlink)(path); }
int fsync(int file) { return is_stopped() ? -1 : REAL(fsync)(file); }
