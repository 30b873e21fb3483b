// Command toolsdoc writes docs/tools.md. Run it from the repository's root, as make generate does.
package main

import (
	"log"
	"os"

	"stale/handlers/api"
	"stale/views/reference"
)

func main() {
	tools, err := api.Reference()
	if err == nil {
		err = os.WriteFile("docs/tools.md", []byte(reference.Markdown(tools)), 0o600)
	}
	if err != nil {
		log.Fatal(err)
	}
}
