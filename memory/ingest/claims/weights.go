package claims

import (
	"embed"
	"encoding/json"
	"sync"
)

// Each of weightFiles has a weight for each number of some evidence. The program in the folder "fit" writes them.
//
//go:embed weights
var weightFiles embed.FS

func weightsIn(file string) func() ([]float64, error) {
	return sync.OnceValues(func() (weights []float64, err error) {
		data, err := weightFiles.ReadFile("weights/" + file)
		if err == nil {
			err = json.Unmarshal(data, &weights)
		}
		return weights, err
	})
}
