'use client';

export { Failures as default } from '../../components/replicas/failures.tsx';
