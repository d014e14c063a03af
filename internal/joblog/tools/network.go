package tools

// What the libraries under most tools say when a remote server cannot be reached, or fails.
func init() {
	register(Tool{
		Name: "network",
		Signs: []Sign{
			// Names.
			cause(Network, `Could not resolve host|Temporary failure (?:in name resolution|resolving)|\bEAI_AGAIN\b`),
			cause(Network, `dial tcp: lookup \S+\.\S+.*: (?:no such host|server misbehaving)`),
			clue(Network, `getaddrinfo ENOTFOUND \S+\.\S+|UnknownHostException: \S+\.\S+`),
			// Connections.
			cause(
				Network,
				`\bECONNRESET\b|\bESOCKETTIMEDOUT\b|\bENETUNREACH\b|\bEHOSTUNREACH\b|\bERR_SOCKET_TIMEOUT\b`,
			),
			cause(Network, `(?:connect|read|code|errno) ETIMEDOUT|UND_ERR_CONNECT_TIMEOUT|socket hang up`),
			cause(Network, `[Cc]onnection reset by peer|SocketException: Connection reset|: Connection reset\b`),
			cause(Network, `(?:dial|read|write) (?:tcp|udp) .*: (?:i/o timeout|connection timed out)`),
			cause(Network, `[Nn]etwork is unreachable|[Cc]onnection timed out|[Cc]onnect timed out`),
			cause(Network, `Client\.Timeout exceeded|request canceled while waiting for connection`),
			cause(Network, `stream error: stream ID \d+; INTERNAL_ERROR|http2: server sent GOAWAY`),
			cause(Network, `(?:Get|Head|Post|Put) "https://\S+": (?:unexpected )?EOF`),
			cause(Network, `ReadTimeoutError|ConnectTimeoutError|[Rr]ead timed out|IncompleteRead\(`),
			cause(Network, `Remote end closed connection without response|Premature end of Content-Length`),
			cause(Network, `Failed to connect to \S+\.[a-z]+ port \d+|[Ff]ailed to connect to \S+\.[a-z]+:\d+`),
			cause(Network, `An existing connection was forcibly closed by the remote host`),
			cause(Network, `^curl: \((?:6|18|28|35|92)\) `),
			cause(Network, `RPC failed; curl \d|fatal: early EOF|unexpected disconnect while reading sideband`),
			cause(Network, `Request timeout: /|There appears to be trouble with your network connection$`),
			cause(Network, `error sending request for url|Timeout was reached`),
			cause(
				Network,
				`configured HttpClient\.Timeout of \d+ seconds|^Failed to resolve action download info.*Unavailable`,
			),
			cause(Network, `Unable to make request: E[A-Z]+|Failed to make request after \d+ attempts`),
			// TLS.
			cause(Network, `TLS handshake timeout|gnutls_handshake\(\) failed|GnuTLS recv error|SSL_ERROR_SYSCALL`),
			cause(Network, `Remote host (?:terminated the|closed connection during) handshake`),
			cause(Network, `socket disconnected before secure TLS connection was established`),
			clue(Network, `certificate has expired|CERTIFICATE_VERIFY_FAILED|Unable to establish SSL connection`),
			// Servers.
			cause(Network, `\b50[234]\W{1,3}(?:Bad Gateway|Service (?:Temporarily )?Unavailable|Gateway Time-?out)`),
			cause(Network, `\b50[0234] Server Error: .* for url|\b429\W{1,3}Too Many Requests|\b429 Client Error`),
			cause(
				Network,
				`(?:returned error|HTTP response|HTTP [Ee]rror|HTTP response code):? (?:50[0234]|52\d|429)\b`,
			),
			cause(Network, `(?:Received status code|status code:|unexpected HTTP status:) (?:50[0234]|52\d|429)\b`),
			cause(Network, `(?:does not indicate success|unexpected status.*): (?:50[0234]|429)\b`),
			cause(Network, `https://\S+.*\b500 Internal Server Error|\b500 Internal Server Error.*https://`),
			cause(Network, `API rate limit exceeded|secondary rate limit|toomanyrequests|[Rr]ate limit exceeded`),
			cause(Network, `^npm (?:ERR!|error) (?:code E(?:50[0234]|429)$|network request to )`),
			// A job's own servers are not the network, and an error that is retried has not ended anything.
			Sign{Role: Harmless, Kind: Other, Pattern: pattern(
				`(?:localhost|127\.0\.0\.1|\[::1\]).*(?:[Cc]onnection reset|timed out|i/o timeout|ECONNRESET|\b50[0234] )`,
			)},
			harmless(`(?:ECONNRESET|ETIMEDOUT|timed out|[Cc]onnection reset|\b50[0234] ).*(?:localhost|127\.0\.0\.1)`),
			// This is what polling a container that is still starting prints.
			harmless(`^curl: \(56\) Recv failure: Connection reset`),
			harmless(`[Rr]etrying (?:in|after|request|\(Retry\(total=[1-9])|[Ww]ill retry|Retrying\.\.\.`),
		},
	})
}
