package s3

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
)

const (
	// Transfers is how many requests a caller should have under way at once.
	Transfers = 16

	defaultAttempts = 5
	longestBackoff  = 5 * time.Second
	// replyPatience is how long a server may take to begin its reply, and requestPatience how long a request may last.
	replyPatience   = time.Minute
	requestPatience = 15 * time.Minute
	// regionOfOthers is the region that compatible services expect unless they say otherwise.
	regionOfOthers = "us-east-1"
)

// Client reads and writes the objects under one prefix. Its methods may be called concurrently.
type Client struct {
	api      *sdk.Client
	address  Address
	attempts int
}

// Connect makes a client from the AWS_* variables. It sends nothing.
func Connect(address Address) (*Client, error) {
	options, err := optionsFromEnv()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	return &Client{api: sdk.New(options), address: address, attempts: options.Retryer.MaxAttempts()}, nil
}

func (c *Client) String() string {
	return c.address.String()
}

// variable drops the line break that a pasted secret often ends with.
func variable(name string) string {
	return strings.TrimSpace(os.Getenv(name))
}

func optionsFromEnv() (sdk.Options, error) {
	keys, err := keysFromEnv()
	if err != nil {
		return sdk.Options{}, err
	}
	options := sdk.Options{
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return keys, nil }),
		// Many compatible services lack the newer checksums. Uploads carry Content-MD5 instead.
		RequestChecksumCalculation: aws.RequestChecksumCalculationWhenRequired,
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenRequired,
	}
	if err := locate(&options); err != nil {
		return sdk.Options{}, err
	}
	if options.Retryer, err = retryerFromEnv(); err != nil {
		return sdk.Options{}, err
	}
	options.HTTPClient, err = transportFromEnv()
	return options, err
}

func keysFromEnv() (aws.Credentials, error) {
	for _, name := range []string{"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"} {
		if variable(name) == "" {
			return aws.Credentials{}, fmt.Errorf("%s is not set; almanac takes its keys from the environment alone, "+
				"and `aws configure export-credentials --format env` prints those of a profile or a role", name)
		}
	}
	return aws.Credentials{
		AccessKeyID:     variable("AWS_ACCESS_KEY_ID"),
		SecretAccessKey: variable("AWS_SECRET_ACCESS_KEY"),
		SessionToken:    variable("AWS_SESSION_TOKEN"),
	}, nil
}

var regionName = regexp.MustCompile(`^[A-Za-z0-9-]{1,63}$`)

// locate sets the region and the endpoint. With neither, it does not guess at Amazon, as the keys may be another's.
func locate(options *sdk.Options) error {
	region := cmp.Or(variable("AWS_REGION"), variable("AWS_DEFAULT_REGION"))
	endpoint := cmp.Or(variable("AWS_ENDPOINT_URL_S3"), variable("AWS_ENDPOINT_URL"))
	if region == "" && endpoint == "" {
		return errors.New("set AWS_REGION for a bucket at Amazon, or AWS_ENDPOINT_URL for another service")
	}
	options.Region = cmp.Or(region, regionOfOthers)
	if !regionName.MatchString(options.Region) {
		return errors.New("AWS_REGION is not the name of a region, such as eu-west-1")
	}
	if endpoint == "" {
		return nil
	}
	if !isPlainURL(endpoint) {
		return errors.New("AWS_ENDPOINT_URL must be like https://HOST or http://HOST:PORT, with no keys in it")
	}
	options.BaseEndpoint = &endpoint
	options.UsePathStyle = true // a server of one's own seldom has a name for each bucket
	return nil
}

func isPlainURL(text string) bool {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Host == "" || strings.ContainsAny(text, "@?#") {
		return false
	}
	return parsed.Scheme == "https" || parsed.Scheme == "http"
}

func retryerFromEnv() (aws.Retryer, error) {
	attempts := defaultAttempts
	if given := variable("AWS_MAX_ATTEMPTS"); given != "" {
		var err error
		if attempts, err = strconv.Atoi(given); err != nil || attempts < 1 {
			return nil, errors.New("AWS_MAX_ATTEMPTS must be a whole number, 1 or more")
		}
	}
	return retry.NewStandard(func(options *retry.StandardOptions) {
		options.MaxAttempts = attempts
		options.MaxBackoff = longestBackoff
		options.RateLimiter = ratelimit.None // a push of thousands of files must outlast a burst of SlowDown
	}), nil
}

func transportFromEnv() (sdk.HTTPClient, error) {
	var authorities *x509.CertPool // nil is the system's
	if path := variable("AWS_CA_BUNDLE"); path != "" {
		bundle, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("AWS_CA_BUNDLE: %w", err)
		}
		authorities = x509.NewCertPool()
		if !authorities.AppendCertsFromPEM(bundle) {
			return nil, fmt.Errorf("AWS_CA_BUNDLE: %s has no certificate", path)
		}
	}
	client := awshttp.NewBuildableClient().WithTimeout(requestPatience)
	return client.WithTransportOptions(func(transport *http.Transport) {
		transport.MaxIdleConnsPerHost = Transfers
		transport.ResponseHeaderTimeout = replyPatience
		transport.TLSClientConfig.RootCAs = authorities
	}), nil
}
