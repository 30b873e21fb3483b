package claims

import (
	"regexp"
	"sync"
)

// pattern compiles a regular expression on first use. Compiling them all as the program starts
// would slow each run of stale guard, which an agent waits for, by several milliseconds.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
