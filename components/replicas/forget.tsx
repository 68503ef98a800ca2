import { Eraser } from 'lucide-react';
import type { ReactNode } from 'react';
import { OperatorOnly } from '../access/role.tsx';
import { api } from '../data/api.ts';
import { useCluster } from '../data/cluster.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog } from '../ui/form-dialog.tsx';

const MEMBERS = {
  replica: {
    description:
      'Do this for a server that is gone for good. Graphs stop counting it as missing, and no data is deleted. If its agent comes back, it joins again.',
    forget: (cluster: string, replica: string) =>
      api.forgetReplica({ params: { cluster, replica } }),
  },
  gateway: {
    description: 'Do this for a gateway that is gone for good. If it comes back, it joins again.',
    forget: (cluster: string, gateway: string) =>
      api.forgetGateway({ params: { cluster, gateway } }),
  },
};

export function Forget({ member, id }: { member: keyof typeof MEMBERS; id: string }): ReactNode {
  const cluster = useCluster().name;
  const { description, forget } = MEMBERS[member];
  return (
    <OperatorOnly>
      <FormDialog
        trigger={<Button icon={Eraser}>Forget</Button>}
        title={`Forget ${id}?`}
        description={description}
        submit={`Forget ${member}`}
        look="danger"
        run={() => forget(cluster, id)}
        done={`Forgot ${id}.`}
      />
    </OperatorOnly>
  );
}
