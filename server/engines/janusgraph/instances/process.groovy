// An instance's id is the host's address, the process and a count, unless a setting gives another.
def runtime = java.lang.management.ManagementFactory.runtimeMXBean
def instancePrefix = { ->
  org.janusgraph.diskstorage.configuration.ConfigElement.replaceIllegalChars(InetAddress.localHost.address.encodeHex().toString() + runtime.name)
}
