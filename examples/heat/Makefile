NVCC ?= nvcc
NVCCFLAGS = -O2 -arch=sm_75 -std=c++17

heat: main.o step.o
	$(NVCC) $(NVCCFLAGS) -o $@ $^

%.o: %.cu step.cuh
	$(NVCC) $(NVCCFLAGS) -c $<

clean:
	rm -f heat *.o
