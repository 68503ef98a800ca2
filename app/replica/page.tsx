'use client';

export { ReplicaDetail as default } from '../../components/replicas/replica-detail.tsx';
