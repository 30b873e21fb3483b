package bert

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
)

// tensors reads a safetensors file: the length of a JSON header, the header, and then the numbers.
// A read that fails gives zeros and sets err, so that a caller can check once after many reads.
type tensors struct {
	file  *os.File
	start int64
	index map[string]tensorPlace
	err   error
}

type tensorPlace struct {
	Type    string   `json:"dtype"`
	Offsets [2]int64 `json:"data_offsets"`
}

func readTensorIndex(file *os.File) (*tensors, error) {
	var length int64
	if err := binary.Read(file, binary.LittleEndian, &length); err != nil {
		return nil, fmt.Errorf("%s is not a safetensors file: %w", file.Name(), err)
	}
	t := &tensors{file: file, start: 8 + length}
	if err := json.NewDecoder(io.LimitReader(file, length)).Decode(&t.index); err != nil {
		return nil, fmt.Errorf("%s is not a safetensors file: %w", file.Name(), err)
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	for _, place := range t.index {
		if t.start+place.Offsets[1] > info.Size() {
			return nil, errors.New(file.Name() + " is cut short")
		}
	}
	return t, nil
}

// read returns count numbers of a tensor, after skipping some.
func (t *tensors) read(name string, skip, count int) []float32 {
	numbers := make([]float32, count)
	place := t.index[name]
	from := place.Offsets[0] + 4*int64(skip)
	if place.Type != "F32" || from+4*int64(count) > place.Offsets[1] {
		t.err = fmt.Errorf("%s has no %s of the expected size and type", t.file.Name(), name)
		return numbers
	}
	raw := make([]byte, 4*count)
	if _, err := t.file.ReadAt(raw, t.start+from); err != nil {
		t.err = err
	}
	decodeFloats(numbers, raw)
	return numbers
}

//go:norace
func decodeFloats(numbers []float32, raw []byte) {
	for i := range numbers {
		b := raw[4*i : 4*i+4]
		numbers[i] = math.Float32frombits(uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24)
	}
}

func (t *tensors) linear(name string, inputs, outputs int) linear {
	var l linear
	l.pack(t.read(name+".weight", 0, inputs*outputs), inputs, 1, outputs, inputs)
	copy(l.bias, t.read(name+".bias", 0, outputs))
	return l
}

func (t *tensors) norm(name string, c config) rowNorm {
	return rowNorm{t.read(name+".weight", 0, c.Width), t.read(name+".bias", 0, c.Width), c.Epsilon}
}
