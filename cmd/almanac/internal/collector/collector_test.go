package collector

import (
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

// awaitLimit collects until the memory limit, less the ballast, is within some mebibytes.
func awaitLimit(t *testing.T, least, most int64) {
	t.Helper()
	var limit int64
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		runtime.GC()
		limit = (debug.SetMemoryLimit(-1) - ballastBytes) >> 20
		if least <= limit && limit <= most {
			return
		}
	}
	t.Fatalf("the limit is %d MiB, want %d to %d", limit, least, most)
}

func TestTheLimitFollowsALargeHeapAndTheBudget(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "4GiB")
	if Tune() != nil {
		t.Fatal("the user's own limit was not left alone")
	}
	t.Setenv("GOMEMLIMIT", "")
	defer runtime.KeepAlive(Tune())
	awaitLimit(t, 256, 256)

	large := make([]byte, 400<<20)
	awaitLimit(t, 500, 520)
	runtime.KeepAlive(large)
	awaitLimit(t, 256, 256)

	Use(Roomy)
	awaitLimit(t, 700, 700)
}
