package diagram_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"stale/views/diagram"
)

func box(column int) diagram.Box {
	return diagram.Box{Column: column, Width: 160, Height: 80, Port: 40}
}

func TestATreeHasNoCrossingsInAnyOrder(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 1))
		at := random.Perm(40)
		boxes := make([]diagram.Box, len(at))
		boxes[at[0]] = box(0)
		var edges []diagram.Edge
		for i := 1; i < len(at); i++ {
			child := at[random.IntN(i)]
			boxes[at[i]], edges = box(boxes[child].Column-1), append(edges, diagram.Edge{From: at[i], To: child})
		}
		assert.Zero(t, diagram.Arrange(boxes, edges).Crossings, "seed %d", seed)
	}
}

func TestACrossingThatMustBeIsCounted(t *testing.T) {
	layout := diagram.Arrange(
		[]diagram.Box{box(0), box(0), box(1), box(1)},
		[]diagram.Edge{{From: 0, To: 2}, {From: 0, To: 3}, {From: 1, To: 2}, {From: 1, To: 3}},
	)
	assert.Equal(t, 1, layout.Crossings)
}

func TestAStrongPathRunsStraightThroughTheMiddle(t *testing.T) {
	layout := diagram.Arrange([]diagram.Box{box(0), box(0), box(0), box(1), box(1), box(2)}, []diagram.Edge{
		{From: 0, To: 3, Strong: true}, {From: 1, To: 3}, {From: 2, To: 3}, {From: 3, To: 5, Strong: true}, {From: 4, To: 5},
	})
	y := func(i int) int { return layout.Boxes[i].Y }
	assert.InDelta(t, y(0), y(3), 1)
	assert.InDelta(t, y(3), y(5), 1)
	assert.Negative(t, (y(1)-y(0))*(y(2)-y(0)), "the others lie on either side")
}

func TestBoxesStayApartAndInsideTheFrame(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 2))
		var boxes []diagram.Box
		var edges []diagram.Edge
		for i := range 48 {
			next := box(i / 8)
			next.Height += 44 * random.IntN(2)
			boxes = append(boxes, next)
			for range min(i/8, 2) {
				edges = append(edges, diagram.Edge{From: random.IntN(i / 8 * 8), To: i, Strong: random.IntN(10) == 0})
			}
		}
		layout := diagram.Arrange(boxes, edges)
		require.Equal(t, layout, diagram.Arrange(boxes, edges))
		require.Len(t, layout.Paths, len(edges))
		for i, a := range layout.Boxes {
			require.True(
				t, a.X > 0 && a.Y > 0 && a.X+a.Width < layout.Width && a.Y+a.Height < layout.Height, "seed %d, box %d",
				seed, i,
			)
			for _, b := range layout.Boxes[:i] {
				require.True(
					t, a.X > b.X+b.Width || a.Y > b.Y+b.Height || b.Y > a.Y+a.Height, "seed %d: %v overlaps %v", seed,
					a, b,
				)
			}
		}
	}
}
