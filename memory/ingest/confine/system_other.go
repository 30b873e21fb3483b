//go:build !linux

package confine

import "os"

func ownProgram() (string, error) { return os.Executable() }

func offerToKernel() {}

// LimitMemory does nothing here. Only Linux lets one process limit another.
func LimitMemory(*os.Process, uint64) {}
