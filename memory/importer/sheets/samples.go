package sheets

import (
	"embed"

	"stale/memory"
)

//go:embed samples
var samples embed.FS

// Sample returns a small CSV file to start from, or nil if there is no such file. The four can be imported together.
func Sample(file memory.ImportFile) []byte {
	data, _ := samples.ReadFile("samples/" + string(file) + ".csv")
	return data
}
