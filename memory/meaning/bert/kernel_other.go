//go:build !amd64

package bert

func vectorKernels() []kernel { return nil }
