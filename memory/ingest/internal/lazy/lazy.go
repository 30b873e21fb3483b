// Package lazy puts off work that most runs of the program never need.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles a regular expression on first use. Compiling them all as the program starts
// would slow each run of stale guard, which an agent waits for, by several milliseconds.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
