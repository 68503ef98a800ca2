'use client';

export { EditSchema as default } from '../../components/schema/edit-schema.tsx';
