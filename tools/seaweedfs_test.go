package tools

import (
	"context"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"

	"almanac/cmd/almanac/internal/cmdtest"
	"almanac/internal/s3/s3test"
)

// seaweed is a SeaweedFS that listens and talks on loopback only, with the bucket and the keys of s3test.
type seaweed struct {
	url string
	// api does what almanac never does, such as making a bucket.
	api *sdk.Client
}

func startSeaweed(t *testing.T) *seaweed {
	t.Helper()
	m := cmdtest.NewMachine(t, nil)
	m.Setenv("AWS_ACCESS_KEY_ID", s3test.AccessKey)
	m.Setenv("AWS_SECRET_ACCESS_KEY", s3test.SecretKey)
	args := []string{
		"server", "-dir=" + m.Dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-master.volumeSizeLimitMB=64", "-volume.max=100", "-volume.minFreeSpace=0",
		"-filer.localSocket=filer.sock", "-s3", "-s3.localSocket=s3.sock", "-s3.port.iceberg=0",
	}
	flags := []string{
		"s3.port", "s3.port.grpc", "master.port", "master.port.grpc",
		"volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc",
	}
	ports := freePorts(t, len(flags))
	for i, flag := range flags {
		args = append(args, fmt.Sprintf("-%s=%d", flag, ports[i]))
	}
	log, err := os.Create(m.Path("log"))
	cmdtest.Must(t, err)
	server := m.Command("weed", args...)
	server.Stderr = log
	cmdtest.Must(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill() // it may have ended
		_ = server.Wait()
		_ = log.Close()
	})

	s := &seaweed{url: "http://127.0.0.1:" + strconv.Itoa(ports[0])}
	s.api = sdk.New(sdk.Options{
		BaseEndpoint: &s.url,
		UsePathStyle: true,
		Region:       "us-east-1",
		Retryer:      aws.NopRetryer{},
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: s3test.AccessKey, SecretAccessKey: s3test.SecretKey}, nil
		}),
	})
	if err := s.awaitBucket(t.Context()); err != nil {
		t.Fatalf("SeaweedFS did not start: %v\n%s", err, m.Read("log"))
	}
	return s
}

// freePorts holds each port until it has them all, so that they differ.
func freePorts(t *testing.T, count int) []int {
	var ports []int
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		cmdtest.Must(t, err)
		defer func() { _ = listener.Close() }()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

// awaitBucket makes the bucket as soon as the server answers, and waits until that has room for an object.
func (s *seaweed) awaitBucket(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for {
		_, _ = s.api.CreateBucket(ctx, &sdk.CreateBucketInput{Bucket: new(s3test.Bucket)}) // the write shows a failure
		first := &sdk.PutObjectInput{Bucket: new(s3test.Bucket), Key: new("ready"), Body: strings.NewReader("yes")}
		_, err := s.api.PutObject(ctx, first)
		if err == nil || ctx.Err() != nil {
			return err
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// admit gives a machine the server's address and keys.
func (s *seaweed) admit(m *cmdtest.Machine) *cmdtest.Machine {
	for name, value := range s3test.Variables(s.url) {
		m.Setenv(name, value)
	}
	return m
}
