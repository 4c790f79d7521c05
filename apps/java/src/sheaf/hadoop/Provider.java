package sheaf.hadoop;

import java.net.InetSocketAddress;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;

/**
 * The service through which Hadoop finds sheaf. It takes every job under {@code sheaf jar}, and
 * otherwise those whose {@code mapreduce.framework.name} is {@code sheaf}.
 */
public final class Provider extends ClientProtocolProvider {
  @Override
  public ClientProtocol create(Configuration conf) {
    boolean isChosen = Settings.isLaunched() || "sheaf".equals(conf.get(MRConfig.FRAMEWORK_NAME));
    return isChosen ? new Client(conf) : null;
  }

  @Override
  public ClientProtocol create(InetSocketAddress address, Configuration conf) {
    return create(conf);
  }

  @Override
  public void close(ClientProtocol client) {}
}
