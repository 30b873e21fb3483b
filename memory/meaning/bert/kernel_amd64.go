package bert

import "golang.org/x/sys/cpu"

// vectorKernels returns those that this processor can run, fastest first. They add in the same order, so they give the
// same bits.
func vectorKernels() []kernel {
	var kernels []kernel
	if cpu.X86.HasAVX512F {
		kernels = append(kernels, avx512Kernel)
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		kernels = append(kernels, avx2Kernel)
	}
	return kernels
}

//go:noescape
func avx512Kernel(in []float32, inStride int, panel, bias, out []float32, outStride int)

//go:noescape
func avx2Kernel(in []float32, inStride int, panel, bias, out []float32, outStride int)
