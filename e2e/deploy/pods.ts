import { parse } from 'yaml';

/** Every container that the chart's objects would run, init containers and sidecars included. */
export function containersOf(objects: any[]) {
  return objects.flatMap(({ metadata, spec, data }) => {
    const pod = (data?.['patch.yaml'] ? parse(data['patch.yaml']).spec : spec)?.template?.spec;
    return [...(pod?.initContainers ?? []), ...(pod?.containers ?? [])].map((container) => ({
      ...container,
      cluster: metadata.labels['graphwarden/cluster'],
      volumes: pod.volumes ?? [],
    }));
  });
}

export interface Node {
  /** The value of a Secret's key. */
  secret(name: string, key: string): string;
  podIp: string;
  /** The folder that stands in for a volume. */
  folderOf(volume: any): string;
}

/** A container's command line and environment, as a kubelet would make them. */
export function launchOf(container: any, node: Node) {
  const env: Record<string, string> = {};
  const expand = (text: string) => {
    for (const { name, mountPath } of container.volumeMounts ?? []) {
      const volume = container.volumes.find((one: any) => one.name === name);
      text = text.replace(mountPath, node.folderOf(volume));
    }
    // Kubernetes leaves a reference to a later or an unknown variable as it is.
    return text.replace(/\$\((\w+)\)/g, (whole, name) => env[name] ?? whole);
  };
  for (const { name, value, valueFrom } of container.env) {
    const reference = valueFrom?.secretKeyRef;
    if (reference) env[name] = node.secret(reference.name, reference.key);
    else env[name] = valueFrom?.fieldRef.fieldPath === 'status.podIP' ? node.podIp : expand(value);
  }
  return { args: (container.args as string[]).map(expand), env };
}
