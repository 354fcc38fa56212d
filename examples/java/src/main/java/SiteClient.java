import com.cotakt.v1.*;
import com.cotakt.v1.SchedulerServiceGrpc.SchedulerServiceBlockingStub;
import com.google.protobuf.Duration;
import com.google.protobuf.Timestamp;
import io.grpc.ChannelCredentials;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.Status.Code;
import io.grpc.StatusRuntimeException;
import io.grpc.TlsChannelCredentials;
import io.grpc.stub.MetadataUtils;
import java.io.File;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Creates a live site, reports work on it, and watches its schedule. The argument is HOST:PORT. Set
 * COTAKT_TOKEN and COTAKT_CA_CERT for a server with TLS.
 */
public final class SiteClient {
  private static final Metadata.Key<String> RETRY_TRAILER =
      Metadata.Key.of("grpc-retry-pushback-ms", Metadata.ASCII_STRING_MARSHALLER);

  public static void main(String[] arguments) throws Exception {
    String trusted = System.getenv("COTAKT_CA_CERT");
    String token = System.getenv("COTAKT_TOKEN");
    ChannelCredentials credentials = trusted == null
        ? InsecureChannelCredentials.create()
        : TlsChannelCredentials.newBuilder().trustManager(new File(trusted)).build();
    Metadata headers = new Metadata();
    if (token != null) {
      if (trusted == null) {
        throw new IllegalArgumentException("A token is sent only over TLS. Set COTAKT_CA_CERT too.");
      }
      headers.put(Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), "Bearer " + token);
    }
    String address = arguments.length > 0 ? arguments[0] : "127.0.0.1:50051";
    ManagedChannelBuilder<?> builder = Grpc.newChannelBuilder(address, credentials);
    if (trusted == null || address.matches("(?i)(localhost|127\\.[0-9.]+|\\[::1\\]):.*")) {
      builder.proxyDetector(target -> null); // A proxy can read a call without TLS, and has its own loopback.
    }
    ManagedChannel channel = builder
        .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
        .maxInboundMessageSize(Integer.MAX_VALUE)
        .keepAliveTime(30, TimeUnit.SECONDS)
        .build();
    try {
      run(SchedulerServiceGrpc.newBlockingStub(channel), "example-" + UUID.randomUUID());
    } finally {
      channel.shutdownNow();
    }
  }

  private static void run(SchedulerServiceBlockingStub stub, String siteId) throws InterruptedException {
    Supplier<SchedulerServiceBlockingStub> timed = () -> stub.withDeadlineAfter(60, TimeUnit.SECONDS);
    Problem.Builder definition = Problem.newBuilder()
        .addAgents(Agent.newBuilder().setId("fitter").setKind(Agent.Kind.HUMAN).addSkills("assembly"))
        .addAgents(Agent.newBuilder().setId("cobot").setKind(Agent.Kind.ROBOT).addSkills("fastening"))
        .addTasks(task("kit", 10, "assembly"))
        .addTasks(task("fasten", 15, "fastening"))
        .addLinks(Link.newBuilder().setBefore("kit").setAfter("fasten"));
    CreateSiteRequest creation = CreateSiteRequest.newBuilder()
        .setSite(Site.newBuilder().setId(siteId).setDefinition(definition))
        .setRequestId(UUID.randomUUID().toString()) // It makes the call safe to repeat.
        .build();
    retried(40, () -> timed.get().createSite(creation));

    // Take each id from your own records, so that an event sent again, even after a restart, counts once.
    long now = Instant.now().getEpochSecond();
    ReportEventsRequest report = ReportEventsRequest.newBuilder()
        .setSiteId(siteId)
        .addEvents(event("mes-1", now - 540)
            .setTaskStarted(TaskStart.newBuilder().setTask("kit").addAgents("fitter")))
        .addEvents(event("mes-2", now).setTaskFinished(TaskReference.newBuilder().setTask("kit")))
        .build();
    ReportEventsResponse answer = retried(40, () -> timed.get().reportEvents(report));
    for (EventResult result : answer.getResultsList()) { // A refused event is a result, not an error.
      System.out.printf("%s: %s %s%n", result.getId(), result.getOutcome(), result.getDescription());
    }

    for (Assignment work : watch(stub, siteId, answer.getRevision()).values()) {
      Instant start = Instant.ofEpochSecond(work.getStartTime().getSeconds());
      System.out.printf("%s: %s at %s%n", work.getTask(), String.join(", ", work.getAgentsList()), start);
    }
    DeleteSiteRequest deletion = DeleteSiteRequest.newBuilder().setSiteId(siteId).setAllowMissing(true).build();
    retried(40, () -> timed.get().deleteSite(deletion));
  }

  /** Follows the schedule, through any outage, until it accounts for a revision. An MES would watch on. */
  private static Map<String, Assignment> watch(SchedulerServiceBlockingStub stub, String siteId, long revision)
      throws InterruptedException {
    Map<String, Assignment> plan = new TreeMap<>();
    WatchScheduleRequest.Builder request = WatchScheduleRequest.newBuilder().setSiteId(siteId);
    return retried(Long.MAX_VALUE, () -> {
      var responses = stub.watchSchedule(request.build());
      while (true) {
        ScheduleChange change = responses.next().getChange();
        if (change.getReset()) {
          plan.clear();
        }
        change.getRemovedTasksList().forEach(plan::remove);
        change.getTasksList().forEach(each -> plan.put(each.getAssignment().getTask(), each.getAssignment()));
        // A broken stream resumes from here.
        ScheduleSummary summary = change.getSummary();
        request.setAfterVersion(summary.getVersion()).setAfterChecksum(summary.getChecksum());
        if (summary.getRevision() >= revision) {
          return plan;
        }
      }
    });
  }

  /** Tries again while the server is away or busy. 40 times are about half a minute. */
  private static <T> T retried(long most, Supplier<T> attempt) throws InterruptedException {
    for (long tries = 0; ; tries++) {
      try {
        return attempt.get();
      } catch (StatusRuntimeException error) {
        if (!mayRetry(error) || tries == most) {
          throw error;
        }
        Thread.sleep((long) (Math.min(50 * Math.pow(2, tries), 1000) * (0.5 + Math.random() / 2)));
      }
    }
  }

  /** A busy server adds the trailer. Without it, RESOURCE_EXHAUSTED means too large a message. */
  private static boolean mayRetry(StatusRuntimeException error) {
    Code code = error.getStatus().getCode();
    if (code == Code.RESOURCE_EXHAUSTED) {
      return error.getTrailers() != null && error.getTrailers().containsKey(RETRY_TRAILER);
    }
    return code == Code.UNAVAILABLE || code == Code.DEADLINE_EXCEEDED;
  }

  private static Task.Builder task(String id, int minutes, String skill) {
    return Task.newBuilder().setId(id).setType(id).addModes(Mode.newBuilder()
        .setDuration(Duration.newBuilder().setSeconds(60L * minutes))
        .addCrew(Role.newBuilder().setSkill(skill)));
  }

  private static Event.Builder event(String id, long seconds) {
    return Event.newBuilder().setId(id).setTime(Timestamp.newBuilder().setSeconds(seconds));
  }
}
