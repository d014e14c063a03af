package gh

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/time/rate"
)

// GitHub's secondary limits allow 900 reads and 90 seconds of its time in a minute, and ask for a second between
// writes. Each rate and burst below stays under them in any minute.
const (
	requestsPerSecond     = 14
	requestBurst          = 50
	serverMillisPerSecond = 1300
	serverMillisBurst     = 10_000
	writesPerSecond       = 1

	pacedInFlight = 8
	freeInFlight  = 48
)

// pace says how fast requests may go to a host.
type pace struct {
	maxInFlight  int
	firstBackoff time.Duration // the longest wait after a request's first failure
	requests     *rate.Limiter
	serverMillis *rate.Limiter
	writes       *rate.Limiter
}

// paceFor keeps to the secondary limits on GitHub's own hosts. Any other is slowed only by its replies.
func paceFor(host string) *pace {
	if isRunByGitHub(host) {
		return &pace{
			maxInFlight:  pacedInFlight,
			firstBackoff: 500 * time.Millisecond,
			requests:     rate.NewLimiter(requestsPerSecond, requestBurst),
			serverMillis: rate.NewLimiter(serverMillisPerSecond, serverMillisBurst),
			writes:       rate.NewLimiter(writesPerSecond, 1),
		}
	}
	unlimited := rate.NewLimiter(rate.Inf, 0)
	return &pace{
		maxInFlight:  freeInFlight,
		firstBackoff: 50 * time.Millisecond,
		requests:     unlimited,
		serverMillis: unlimited,
		writes:       unlimited,
	}
}

// wait returns when a request may be sent.
func (p *pace) wait(ctx context.Context, method string) error {
	delay := max(p.requests.Reserve().Delay(), p.serverMillis.Reserve().Delay())
	if method != http.MethodGet {
		delay = max(delay, p.writes.Reserve().Delay())
	}
	return sleep(ctx, delay)
}

// spend charges the time that the server took over a request, which the next requests then wait for.
func (p *pace) spend(took time.Duration) {
	p.serverMillis.ReserveN(time.Now(), min(int(took.Milliseconds()), serverMillisBurst))
}
